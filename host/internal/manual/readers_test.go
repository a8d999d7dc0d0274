package manual_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/schema"
	"github.com/spanseal/spanseal/host/internal/yamljson"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// readers tell an example's kind by its first key.
var readers = map[string]func([]byte) error{
	"plugins": projectFile, "corpora": projectFile, "presets": projectFile, "host": projectFile,
	"description": func(text []byte) error { _, err := record.ParseSpec(text); return err },
	"abi":         func(text []byte) error { _, err := contract.Parse(text); return err },
	"id":          corpusLine,
	"mcpServers":  mcpClient,
	"args":        decodes[sandbox.Invocation],
	"stdout":      decodes[sandbox.Completion],

	"name":      satisfies("cases"),
	"documents": satisfies("run/corpus"),
	"query":     satisfies("plugin/retriever-input"), "hits": satisfies("plugin/retriever-output"),
	"shard": satisfies("plugin/index-input"), "index": satisfies("plugin/index-output"),
	"question": satisfies("plugin/reasoner-input"), "claims": satisfies("plugin/reasoner-output"),
	"evidence": satisfies("plugin/check-input"), "verdicts": satisfies("plugin/check-output"),
	"file": satisfies("plugin/extract-input"), "text": satisfies("plugin/extract-output"),
}

var (
	firstKey = regexp.MustCompile(`"(\w+)"`)
	// A page shortens an id to its kind, and a digest to four digits.
	shortID, shortDigest = regexp.MustCompile(`_v1_…`), regexp.MustCompile(`"([0-9a-f]{4})…`)
)

// readExample gives each value in a block to its reader.
func readExample(b block) (err error) {
	text := shortID.ReplaceAll([]byte(b.text), []byte("_v1_"+strings.Repeat("0", 64)))
	text = shortDigest.ReplaceAll(text, []byte(`"${1}`+strings.Repeat("0", 60)))
	if b.language == "yaml" {
		if text, err = yamljson.ToJSON("example", text); err != nil {
			return err
		}
	}
	for values := jsontext.NewDecoder(bytes.NewReader(text)); ; {
		value, err := values.ReadValue()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		key := firstKey.FindSubmatch(value)
		if key == nil || readers[string(key[1])] == nil {
			return fmt.Errorf("readers_test.go has no reader for %s", value)
		}
		if err := readers[string(key[1])](value); err != nil {
			return err
		}
	}
}

func satisfies(name string) func([]byte) error {
	return func(text []byte) error { return schema.Builtin(name).Validate(text) }
}

func decodes[T any](text []byte) error {
	return json.Unmarshal(text, new(T), json.RejectUnknownMembers(true))
}

func projectFile(text []byte) error {
	_, err := project.Parse(project.FileName, text)
	return err
}

func corpusLine(text []byte) (problems error) {
	for lines, err := range formats.Blocks(bytes.NewReader(text)) {
		problems = errors.Join(problems, err)
		for _, err := range lines.Lines() {
			problems = errors.Join(problems, err)
		}
	}
	return problems
}

// mcpClient has the command parse the arguments that a client would give it.
func mcpClient(text []byte) error {
	var config struct {
		Servers struct {
			Spanseal struct {
				Command string   `json:"command"`
				Args    []string `json:"args"`
			} `json:"spanseal"`
		} `json:"mcpServers"`
	}
	if err := json.Unmarshal(text, &config, json.RejectUnknownMembers(true)); err != nil {
		return err
	}
	server := config.Servers.Spanseal
	if output, err := exec.Command(server.Command, append(server.Args, "--help")...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}
