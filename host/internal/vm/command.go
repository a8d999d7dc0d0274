package vm

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/vm/wasi"
)

// Invocation is the input of [abi.RunFunction].
type Invocation struct {
	// Args follow those of the plugin's [abi.Command].
	Args  []string `json:"args,omitempty"`
	Stdin Content  `json:"stdin,omitempty"`
	// Files are put in the scratch folder, by their paths from it.
	Files map[string]Content `json:"files,omitempty"`
}

// Completion is the output of [abi.RunFunction].
type Completion struct {
	Stdout Content `json:"stdout"`
	// Files are those that the command made or changed, outside /tmp.
	Files map[string]Content `json:"files,omitempty"`
}

// Content is any bytes. In JSON they are a string if they are UTF-8, so that a
// model can write them and an answer quote them, and otherwise {"base64": "…"}.
type Content []byte

type encodedContent struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements [json.Marshaler].
func (c Content) MarshalJSON() ([]byte, error) {
	if utf8.Valid(c) {
		return jsontext.AppendQuote(nil, c)
	}
	return json.Marshal(encodedContent{c})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Content) UnmarshalJSON(text []byte) (err error) {
	if jsontext.Value(text).Kind() == '"' {
		*c, err = jsontext.AppendUnquote(nil, text)
		return err
	}
	var encoded encodedContent
	err = json.Unmarshal(text, &encoded, json.RejectUnknownMembers(true))
	*c = encoded.Base64
	return err
}

// With returns what can be called in a plugin that may be set up as a command.
func (e Exports) With(command *abi.Command) Exports {
	if command != nil && slices.Contains(e.Functions, CommandFunction) {
		e.Functions = slices.Compact(slices.Sorted(slices.Values(append(slices.Clip(e.Functions), abi.RunFunction))))
	}
	return e
}

// runCommand is the adapter of [abi.RunFunction].
func runCommand(request Call) (Call, *abi.Fault) {
	var given Invocation
	if json.Unmarshal(request.Input, &given) != nil || slices.ContainsFunc(given.Args, hasNUL) {
		return request, &abi.Fault{Code: abi.PluginError, Detail: "malformed args, stdin or files"}
	}
	request.Function, request.Input, request.invocation = CommandFunction, given.Stdin, &given
	request.finish = (*call).complete
	return request, nil
}

func hasNUL(text string) bool { return strings.Contains(text, "\x00") }

// CheckCommand refuses what a program could not be told.
func CheckCommand(command *abi.Command) error {
	if command == nil {
		return nil
	}
	for name, value := range command.Env {
		if name == "" || strings.Contains(name, "=") || hasNUL(name+value) {
			return errors.New("a variable needs a name without an equals sign, and cannot hold a zero byte")
		}
	}
	if hasNUL(command.Name) || slices.ContainsFunc(command.Args, hasNUL) {
		return errors.New("an argument cannot hold a zero byte")
	}
	return nil
}

// startCommand gives a command's call its arguments, variables and scratch folder.
// Like an import, it may end the call.
func (c *call) startCommand() (err error) {
	plugin := &c.instance.pool.plugin
	if plugin.Command == nil {
		return nil
	}
	defer func() {
		if c.fault != nil || c.err != nil {
			err, _ = recover().(error)
		}
	}()
	command := wasi.Command{Args: slices.Concat([]string{cmp.Or(plugin.Command.Name, "plugin")}, plugin.Command.Args), Mounts: plugin.Mounts}
	for _, name := range slices.Sorted(maps.Keys(plugin.Command.Env)) {
		command.Env = append(command.Env, name+"="+plugin.Command.Env[name])
	}
	if given := c.invocation; given != nil {
		command.Args, command.Files = append(command.Args, given.Args...), map[string][]byte{}
		for name, content := range given.Files {
			command.Files[name] = content
		}
	}
	if err := c.instance.system.StartCommand(command); err != nil {
		c.fail(abi.PluginError, err.Error())
	}
	return nil
}

// complete turns a command's stdout into a [Completion].
func (c *call) complete(stdout []byte) ([]byte, *abi.Fault) {
	tooLarge := &abi.Fault{Code: abi.OutputTooLarge}
	written, err := c.instance.system.Written(c.limits.Output - uint64(len(stdout)))
	if err != nil {
		return nil, tooLarge
	}
	completion := Completion{stdout, map[string]Content{}}
	for name, content := range written {
		completion.Files[name] = content
	}
	output, err := json.Marshal(completion, json.Deterministic(true))
	if err != nil || uint64(len(output)) > c.limits.Output { // names are UTF-8, so it has no cause to fail
		return nil, tooLarge
	}
	return output, nil
}

// maxComplaint is the most bytes of a command's stderr that its fault repeats.
const maxComplaint = 1000

// complaint returns the start of stderr as one line. A reasoner is told a call's
// fault and not its logs, so this is how it learns what to mend.
func (c *call) complaint() string {
	isSpace := func(r rune) bool { return r <= ' ' }
	return strings.Join(strings.FieldsFunc(text(c.stderr), isSpace), " ")
}
