package author_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/author"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/host/record"
)

// describing returns the description of a plugin with one function.
func describing(function string) string {
	return `{"abi": 1, "name": "mine", "version": "1.0.0",` + "\n" + `"functions": [{"kind": "tool", ` + function + `}]}`
}

// exporting returns a module whose function run has these instructions, and
// which first imports env.clock if asked to.
func exporting(instructions string, imports bool) string {
	module, run := wasm.AppendSection([]byte(wasm.Header), wasm.SectionType, []byte("\x01\x60\x00\x01\x7f")), byte(0)
	if imports {
		module, run = wasm.AppendSection(module, wasm.SectionImport, []byte("\x01\x03env\x05clock\x00\x00")), 1
	}
	module = wasm.AppendSection(module, wasm.SectionFunction, []byte{1, 0})
	module = wasm.AppendSection(module, wasm.SectionExport, []byte("\x01\x03run\x00"), []byte{run})
	return string(wasm.AppendSection(module, wasm.SectionCode, []byte{1, byte(len(instructions) + 2), 0}, []byte(instructions+"\x0b")))
}

func TestPackRefusesWhatNoHostCouldLoad(t *testing.T) {
	const zero, fence, float = "\x41\x00", "\xfe\x03\x00", "\x43\x00\x00\x00\x00"
	good := exporting(zero, false)
	for name, c := range map[string]struct{ module, function, cause, fix string }{
		"missing export": {good, `"name": "walk"`, `"walk", which the module does not export`, `exports "run"`},
		"unknown import": {exporting(zero, true), `"name": "run"`, `"clock" from "env"`, "remove the import"},
		"feature":        {exporting(fence, false), `"name": "run"`, "threads", "hint: build"},
		"ill typed":      {exporting(float, false), `"name": "run"`, "invalid module", "build the module again"},
		"no module":      {"MZ", `"name": "run"`, "not a WebAssembly module", "compiled .wasm"},
		"unknown key":    {good, `"name": "run", "inptu": {}`, "plugin.json:2: functions.0.inptu", `"input"`},
		"trailing comma": {good, `"name": "run",`, "plugin.json:2: not JSON", "not after the last"},
		"bad schema":     {good, `"name": "run", "input": {"type": "strnig"}`, `plugin.json: description: function "run"`, "type"},
		"outside $ref":   {good, `"name": "run", "input": {"$ref": "other.json"}`, "other.json", "$defs"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			_, err := author.Pack(t.Context(), write(t, dir, "in.wasm", c.module), write(t, dir, "plugin.json", describing(c.function)), "")
			mentions(t, err, c.cause, c.fix)
			if _, err := os.Stat(filepath.Join(dir, "mine.wasm")); err == nil {
				t.Error("a module was written")
			}
		})
	}
}

func TestPackAndInspect(t *testing.T) {
	dir := t.TempDir()
	// Initialising this module would never end, so inspecting it cannot have run it.
	write(t, dir, "in.wasm", read(t, "../internal/vm/testdata/start_loop.wasm"))
	mentions(t, spanseal(t, dir, 0, "plugin", "inspect", "in.wasm"), "has no description", "exports  run", "portable yes")

	description := describing(`"name": "run", "summary": "\u001b[2J", "input": {"required": ["from"]}, "output_format": "text"`)
	write(t, dir, "plugin.json", strings.Replace(description, "{", `{"wants": {"http": [{"host": "rates.example.com"}], "clock": true},`, 1))
	spanseal(t, dir, 0, "plugin", "pack", "in.wasm")
	digest := string(record.Sum([]byte(read(t, dir, "mine.wasm"))))
	mentions(t, spanseal(t, dir, 0, "plugin", "inspect", "mine.wasm"),
		"mine 1.0.0", digest, "rates.example.com", "clock", `run (tool)  \u001b[2J`, `input    {"required":["from"]}`, "output   text")
	mentions(t, spanseal(t, dir, 0, "plugin", "pack", "mine.wasm", "-o", "again.wasm", "--json"), `"sha256":"`+digest)

	write(t, dir, "blobs.wasm", read(t, "../internal/vm/testdata/blobs.wasm"))
	mentions(t, spanseal(t, dir, 0, "plugin", "inspect", "blobs.wasm"), "portable no, it imports blob_")
	mentions(t, spanseal(t, dir, 1, "plugin", "inspect", "."), "not a regular file", "give a .wasm file")
	mentions(t, spanseal(t, dir, 1, "plugin", "test", "mine.wasm"), "hint: a plugin's folder")
}

func TestPackGivesOneDigestHoweverTheDescriptionIsSaved(t *testing.T) {
	const compact = `{"abi":1,"name":"mine","version":"1.0.0","functions":[{"kind":"tool","name":"run","input":{"maximum":12345678901234567890.10}}]}`
	dir := t.TempDir()
	module, spaced := write(t, dir, "in.wasm", exporting("\x41\x00", false)), strings.ReplaceAll(compact, ",", ",\r\n\t")
	want := must.Get(wasm.WithCustomSection([]byte(read(t, module)), abi.DescriptionSection, []byte(compact)))
	for name, text := range map[string]string{
		"marked.json": "\uFEFF" + spaced,
		"wide.json":   must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(spaced)),
		"plugin.yaml": "abi: 1\nname: mine\nversion: 1.0.0\nfunctions: [{kind: tool, name: run, input: {maximum: 12345678901234567890.10}}]",
	} {
		if packed, err := author.Pack(t.Context(), module, write(t, dir, name, text), ""); err != nil || packed.Digest != record.Sum(want) {
			t.Errorf("%s gave %+v, %v", name, packed, err)
		}
	}
}

func TestBuildNamesWhatIsMissing(t *testing.T) {
	dir := t.TempDir()
	_, err := author.Build(t.Context(), dir, author.BuildOptions{})
	mentions(t, err, "plugin.json", "plugin new")
	write(t, dir, "plugin.json", describing(`"name": "run"`))
	_, err = author.Build(t.Context(), dir, author.BuildOptions{})
	mentions(t, err, "no Cargo.toml", "plugin pack")

	t.Setenv("PATH", t.TempDir())
	for language, fix := range map[string]string{"go": "go.dev/dl", "rust": "rustup target add wasm32-unknown-unknown", "c": "install clang and lld"} {
		_, err := author.New(filepath.Join(dir, language), language, "tool")
		must.OK(t, err)
		_, err = author.Build(t.Context(), filepath.Join(dir, language), author.BuildOptions{})
		mentions(t, err, "not found", fix)
	}
}

func TestBuildIgnoresTheCompilersSettings(t *testing.T) {
	headers := t.TempDir()
	write(t, headers, "stdbool.h", "#error the wrong header\n")
	for language, settings := range map[string]map[string]string{
		"rust": {"RUSTFLAGS": "-Copt-level=1", "CARGO_PROFILE_RELEASE_STRIP": "false", "CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS": "true"},
		"c":    {"CPATH": headers, "CCC_OVERRIDE_OPTIONS": "O0"},
	} {
		t.Run(language, func(t *testing.T) {
			testkit.Compiler(t, language)
			dir := t.TempDir()
			spanseal(t, dir, 0, "plugin", "new", "mine", "--lang", language, "--kind", "retriever")
			plain := spanseal(t, dir, 0, "plugin", "build", "mine")
			for name, value := range settings {
				t.Setenv(name, value)
			}
			mentions(t, spanseal(t, dir, 0, "plugin", "build", "mine"), plain)
			mentions(t, spanseal(t, dir, 1, "plugin", "build", "mine", "--portable"), "hint: a portable plugin has no blobs")
		})
	}
}

func TestBuildNamesTheFixForAnAuthorsMistake(t *testing.T) {
	for name, c := range map[string]struct{ language, file, old, new, fix string }{
		"new field":     {"go", "main.go", "type reply struct {", "type reply struct {\nExtra int", "run go generate"},
		"new key":       {"go", "main.go", `json:"words"`, `json:"count"`, "run go generate"},
		"no codec":      {"go", "main.go", "guest.JSON(measure)", "guest.JSON(func(struct{}) (reply, error) { panic(0) })", "run go generate"},
		"libc header":   {"c", "main.c", "#include", "#include <stdio.h>\n#include", "no C library"},
		"libc function": {"c", "main.c", "SP_EXPORT(count) {", "int rand(void);\nSP_EXPORT(count) { rand();", "no C library"},
		"libm's name":   {"rust", "src/lib.rs", "export!(count);", "export!(round);\nuse count as round;", "rename the handler `round`"},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.Compiler(t, c.language)
			dir := filepath.Join(t.TempDir(), "mine")
			_, err := author.New(dir, c.language, "tool")
			must.OK(t, err)
			write(t, dir, c.file, strings.Replace(read(t, dir, c.file), c.old, c.new, 1))
			_, err = author.Build(t.Context(), dir, author.BuildOptions{})
			mentions(t, err, c.fix)
		})
	}
}

func TestZigStandsInForClang(t *testing.T) {
	zig, err := exec.LookPath("zig")
	if err != nil {
		t.Skip("zig is optional")
	}
	alone, dir := t.TempDir(), filepath.Join(t.TempDir(), "mine")
	must.OK(t, os.Symlink(zig, filepath.Join(alone, "zig")))
	t.Setenv("PATH", alone)
	_, err = author.New(dir, "c", "check")
	must.OK(t, err)
	module, err := author.Rebuild(t.Context(), dir)
	must.OK(t, err)
	report, err := author.Test(t.Context(), dir, module, author.TestOptions{})
	if must.OK(t, err); report.Failed > 0 {
		t.Errorf("got %+v", report.Cases)
	}
}
