package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/spanseal/spanseal/plugins/llm/chatmock"
)

// TestModel runs the sessions in testdata/model against a mock at $URL, until
// they say stopmodel. manual.yaml is the project file that the manual gives.
func TestModel(t *testing.T) {
	const sentence = "Logs are kept for five years."
	server := httptest.NewServer(chatmock.New("sk-canary-77c1e0", chatmock.Quote(sentence)))
	t.Cleanup(server.Close)
	manual, err := os.ReadFile("../../docs/models.md")
	if err != nil {
		t.Fatal(err)
	}
	address, port, _ := strings.Cut(server.Listener.Addr().String(), ":")
	project := strings.NewReplacer("https://api.openai.com", server.URL, "api.openai.com, methods", address+", ports: ["+port+"], methods", "api.openai.com", address).
		Replace(string(regexp.MustCompile("(?s)```yaml(.*?)```").FindSubmatch(manual)[1]))
	testscript.Run(t, testscript.Params{
		Dir: "testdata/model",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SPANSEAL_CACHE", filepath.Join(env.WorkDir, "cache"))
			env.Setenv("URL", server.URL)
			return os.WriteFile(filepath.Join(env.WorkDir, "manual.yaml"), []byte(project), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "capture": capture, "stopmodel": func(*testscript.TestScript, bool, []string) { server.Close() },
		},
	})
}
