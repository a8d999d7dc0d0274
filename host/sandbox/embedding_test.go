package sandbox_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

const ourModule = "github.com/spanseal/spanseal"

func goList(args ...string) []string {
	output := must.Get(exec.Command("go", append([]string{"list", "-deps"}, args...)...).Output())
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' })
}

func TestItBringsNoRunsServerOrPlugins(t *testing.T) {
	libraries := []string{
		"github.com/agnivade/levenshtein", "github.com/go-json-experiment/json", "github.com/hashicorp/golang-lru/v2",
		"github.com/santhosh-tekuri/jsonschema/v5", "github.com/tetratelabs/wazero", "golang.org/x/sync", "golang.org/x/sys",
		"github.com/ianlancetaylor/demangle", "golang.org/x/net", "golang.org/x/text",
	}
	ours := regexp.MustCompile(`^` + ourModule + `/(abi|schemas|sdk/go/tensor/(spec|native)|host/sandbox|host/internal/(canonical|contract|effects|hint|memo|schema|vm(/.*)?))$`)
	for _, line := range goList("-f", "{{with .Module}}{{.Path}} {{$.ImportPath}}{{end}}", ".") {
		module, path, _ := strings.Cut(line, " ")
		if !slices.Contains(libraries, module) && !ours.MatchString(path) {
			t.Errorf("the sandbox depends on %s", path)
		}
	}
}

// The collector belongs to the program that embeds us.
func TestNoLibraryCodeTouchesTheCollector(t *testing.T) {
	touches := regexp.MustCompile(`\b(runtime\.GC|debug\.(FreeOSMemory|SetGCPercent|SetMemoryLimit))\b`)
	files := goList("-f", `{{if and .Module .Module.Main (ne .Name "main")}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`, ourModule+"/host/...")
	if len(files) == 0 {
		t.Fatal("no files are listed")
	}
	for _, file := range files {
		if call := touches.Find(readFile(file)); call != nil {
			t.Errorf("%s calls %s", file, call)
		}
	}
}

// Advice about flags belongs to the command that has them.
func TestNoMessageNamesAFlag(t *testing.T) {
	flag := regexp.MustCompile("[ \"`]--[a-z][a-z-]*")
	for _, file := range goList("-f", `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`, ".") {
		if found := flag.Find(readFile(file)); found != nil {
			t.Errorf("%s names the flag %s", file, found)
		}
	}
}

func TestTheGuideQuotesTheExamples(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	examples := words(string(readFile("example_test.go")))
	blocks := regexp.MustCompile("(?s)```go\r?\n(.*?)```").FindAllStringSubmatch(string(readFile("../../docs/sandbox.md")), -1)
	if len(blocks) == 0 {
		t.Fatal("the guide has no code")
	}
	for _, block := range blocks {
		if !strings.Contains(examples, words(block[1])) {
			t.Errorf("no example has:\n%s", block[1])
		}
	}
}
