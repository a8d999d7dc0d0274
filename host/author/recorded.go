package author

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
)

// CaseOf returns a recorded call as an entry of cases.yaml, with its input, config,
// seed and effects. It expects the recorded output. The case of a call that failed
// expects no fault, and so fails until the plugin is mended.
func CaseOf(call *host.RecordedCall) (string, error) {
	type member struct {
		key   string
		value any
	}
	if len(call.Record.Blobs)+len(call.Plugin.Grants.Folders)+len(call.Plugin.Files)+len(call.Plugin.Links) > 0 {
		return "", errors.New("the call was given a corpus, folders, files or linked modules, which a case cannot hold")
	}
	input, ok := valueOf(call.Input, call.Function.InputFormat)
	if !ok {
		return "", errors.New("the input is neither text nor the JSON that its function takes, so a case cannot hold it")
	}
	members := []member{
		{"name", fmt.Sprintf("recorded %.12s", hex.EncodeToString(call.Seed[:]))},
		{"function", call.Function.Name},
		{"input", input},
		{"seed", hex.EncodeToString(call.Seed[:])},
	}
	if len(call.Config) > 0 {
		members = append(members, member{"config", call.Config})
	}
	if call.Plugin.Command != nil {
		members = append(members, member{"command", call.Plugin.Command})
	}
	var mocks []mock
	for i, effect := range call.Result.Effects {
		switch fault := effect.Reply.Fault; {
		case fault == nil:
			mocks = append(mocks, mockOf(effect))
		case fault.Code == abi.Denied:
			members = append(members, member{"fault", abi.Denied})
		default:
			return "", fmt.Errorf("effect %d got no reply, which a case cannot mock", i+1)
		}
	}
	if mocks != nil {
		members = append(members, member{"effects", mocks})
	}
	if fault := call.Result.Fault; fault != nil && fault.Code == abi.OutOfFuel {
		members = append(members, member{"max_fuel", call.Record.Budget})
	}
	if output, ok := valueOf(call.Result.Output, call.Function.OutputFormat); ok && call.Result.Fault == nil {
		members = append(members, member{"output", output})
	}

	// The file that this is added to may lack its last newline.
	entry, lead := "\n", "- "
	for _, m := range members {
		value, err := json.Marshal(m.value, json.Deterministic(true), jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
		if err != nil {
			return "", err
		}
		entry += lead + m.key + ": " + inert(string(value)) + "\n"
		lead = "  "
	}
	return entry, nil
}

// valueOf returns an input or an output as a case has it.
func valueOf(data []byte, format abi.Format) (value any, ok bool) {
	if format == abi.FormatText {
		return string(data), utf8.Valid(data)
	}
	return jsontext.Value(data), jsontext.Value(data).IsValid()
}

// inert spells out, as JSON would, each character that a terminal or YAML might act on.
func inert(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) || r > 0xffff {
			safe.WriteRune(r)
		} else {
			fmt.Fprintf(&safe, `\u%04x`, r)
		}
	}
	return safe.String()
}
