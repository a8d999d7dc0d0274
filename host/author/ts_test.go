package author_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/author"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// newScript starts the plugin "mine" in TypeScript, in a new folder that it returns.
type newScript func(t *testing.T, kind abi.Kind) (dir string)

func TestTypeScript(t *testing.T) {
	testkit.Compiler(t, "ts")
	// Only the first build installs the packages. The others are given a copy.
	first := t.TempDir()
	spanseal(t, first, 0, "plugin", "new", "mine", "--lang", "ts")
	mentions(t, spanseal(t, first, 0, "plugin", "test", "mine", "--portable"), "same on Extism", " 0 failed")
	start := func(t *testing.T, kind abi.Kind) string {
		t.Helper()
		dir := t.TempDir()
		must.Get(author.New(filepath.Join(dir, "mine"), "ts", kind))
		must.OK(t, os.CopyFS(filepath.Join(dir, "mine", "node_modules"), os.DirFS(filepath.Join(first, "mine", "node_modules"))))
		return dir
	}
	for name, test := range map[string]func(*testing.T, newScript){
		"a tool with a library": testScriptWithALibrary, "kinds": testScriptKinds, "builds": testScriptBuilds, "calls": testScriptCalls,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start)
		})
	}
}

func testScriptWithALibrary(t *testing.T, start newScript) {
	here := start(t, abi.KindTool)
	install := exec.CommandContext(t.Context(), "npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit", "yaml@2.9.1")
	install.Dir = filepath.Join(here, "mine")
	must.Get(install.Output())
	source := strings.Replace(read(t, here, "mine/src/main.ts"), "text.match(", "String(parse(text) ?? '').match(", 1)
	source = "import { parse } from 'yaml';\n" + source
	write(t, here, "mine/src/main.ts", source)
	mentions(t, spanseal(t, here, 0, "plugin", "test", "mine", "--run", "pace"), "1 passed")
	if lock := read(t, here, "mine/package-lock.json"); regexp.MustCompile(`"resolved": "http`).MatchString(lock) {
		t.Errorf("the lock file names a registry:\n%s", lock)
	}

	// This folder starts with the packages of another lock file.
	there := filepath.Join(t.TempDir(), "far [and] wide")
	must.OK(t, os.Rename(start(t, abi.KindTool), there))
	for _, file := range []string{"mine/package.json", "mine/package-lock.json", "mine/src/main.ts"} {
		write(t, there, file, strings.ReplaceAll(read(t, here, file), "\n", "\r\n"))
	}
	spanseal(t, there, 0, "plugin", "build", "mine")
	if read(t, here, "mine/mine.wasm") != read(t, there, "mine/mine.wasm") {
		t.Error("two folders gave two modules")
	}

	spanseal(t, here, 0, "plugin", "add", "mine/mine.wasm")
	args := []string{"mine", "count", "--input", `{"text": "one two # three"}`}
	mentions(t, spanseal(t, here, 0, append([]string{"call"}, args...)...), `{"words":2,"seconds":1}`)
	plain, profiled := callAsJSON(t, here, args...), callAsJSON(t, here, append(args, "--profile", "fuel.pprof")...)
	if total := fuelIn(t, here, "fuel.pprof"); profiled != plain || total != plain.Fuel {
		t.Errorf("the call gave %v, and with a profile of %d fuel %v", plain, total, profiled)
	}
	mentions(t, must.Get(profile.ParseData([]byte(read(t, here, "fuel.pprof")))), "count src/main.ts:", "node_modules/yaml/")
	before, _, _ := strings.Cut(source, "throw new")
	mentions(t, spanseal(t, here, 1, "call", "mine", "count", "--input", `{"text": "# none"}`),
		"Uncaught Error: the text has no words", fmt.Sprintf("at count (src/main.ts:%d)", strings.Count(before, "\n")+1))
	mentions(t, spanseal(t, here, 1, "call", "mine", "count", "--input", `{"text": "a: b: c"}`), "(node_modules/yaml/")
	mentions(t, spanseal(t, here, 0, "replay", "artifacts", "--pin", "spanseal.lock"), "3 runs: 3 passed")
}

func testScriptKinds(t *testing.T, start newScript) {
	for _, kind := range []abi.Kind{abi.KindRetriever, abi.KindReasoner, abi.KindCheck} {
		dir := start(t, kind)
		mentions(t, spanseal(t, dir, 0, "plugin", "test", "mine"), " 0 failed")
		write(t, dir, "spanseal.yaml", fenced(read(t, dir, "mine/README.md"), "yaml"))
		write(t, dir, "records.md", "Paper is shredded in Malmö 😀.\n\n"+kept+" Payroll is kept for six.\n")
		mentions(t, spanseal(t, dir, 0, "ask", "How long are invoices kept?", "--corpus", "records.md", "--preset", "mine", "--fail-on-verify"), kept+" [1]")
	}
}

// fenced returns the first block of code in a language.
func fenced(page, language string) string {
	_, code, _ := strings.Cut(page, "```"+language+"\n")
	code, _, _ = strings.Cut(code, "```")
	return code
}

func testScriptBuilds(t *testing.T, start newScript) {
	above := start(t, abi.KindTool)
	dir := filepath.Join(above, "mine")
	must.OK(t, os.MkdirAll(filepath.Join(above, "node_modules"), 0o700))
	write(t, above, "node_modules/stray.js", "export const count = () => 1;")
	for source, want := range map[string]string{
		"\nexport const count = (): number => 'one';":                 "src/main.ts(2,36): error TS2322",
		"\nexport { readFileSync as count } from 'node:fs';":          `src/main.ts:2: "node:fs" is part of Node.js`,
		"export { count } from 'absent';":                             `src/main.ts:1: Could not resolve "absent"`,
		"export { count } from 'stray';":                              "stray.js is not in package-lock.json",
		"export const cuont = () => 1;":                               "plugin.json names what src/main does not have",
		"import { Blob } from 'spanseal'; export const count = Blob;": "a portable plugin has no blobs",
	} {
		write(t, dir, "src/main.ts", source)
		_, err := author.Build(t.Context(), dir, author.BuildOptions{Portable: true})
		mentions(t, err, want)
	}

	write(t, dir, "src/main.ts", fenced(read(t, dir, "kit/README.md"), "ts"))
	_, err := author.Build(t.Context(), dir, author.BuildOptions{})
	must.OK(t, err)
	must.OK(t, os.Remove(filepath.Join(dir, "src/main.ts")))
	write(t, dir, "src/main.js", "export const count = ({ text }) => ({ words: text.length });")
	_, err = author.Build(t.Context(), dir, author.BuildOptions{})
	must.OK(t, err)
}

func TestTheGlueIsAssembled(t *testing.T) { testkit.CheckAssembled(t, "../../sdk/ts/build") }

func TestTypeScriptHasEveryMemberOfTheMessages(t *testing.T) {
	declared := read(t, "../../sdk/ts/src/messages.ts")
	var visit func(message reflect.Type)
	visit = func(message reflect.Type) {
		if kind := message.Kind(); kind == reflect.Pointer || kind == reflect.Slice {
			visit(message.Elem())
		}
		if message.Kind() != reflect.Struct {
			return
		}
		name := message.Name()
		if name == "Tool" {
			name = "OfferedTool" // Tool is the handler
		}
		members := regexp.MustCompile(`(?s)interface ` + name + ` .*?\n}`).FindString(declared)
		for field := range message.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if !field.Anonymous && !regexp.MustCompile(`\n  `+key+`\??: `).MatchString(members) {
				t.Errorf("%s in messages.ts lacks %s", name, key)
			}
			visit(field.Type)
		}
	}
	for _, message := range []any{
		abi.SearchInput{}, abi.SearchOutput{}, abi.IndexInput{}, abi.IndexOutput{},
		abi.ReasonInput{}, abi.ReasonOutput{}, abi.CheckInput{}, abi.CheckOutput{},
	} {
		visit(reflect.TypeOf(message))
	}
}
