package main

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestRealModel runs the session in testdata/llama against llama.cpp at $URL,
// until it says stopmodel.
func TestRealModel(t *testing.T) {
	url, stop := startLlama(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/llama",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SPANSEAL_CACHE", filepath.Join(env.WorkDir, "cache"))
			env.Setenv("URL", url)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "stopmodel": func(*testscript.TestScript, bool, []string) { stop() },
		},
	})
}

func startLlama(t *testing.T) (url string, stop func()) {
	dir := os.Getenv("SPANSEAL_TEST_CHAT")
	if dir == "" {
		missing := t.Skip
		if os.Getenv("CI") == "true" {
			missing = t.Fatal
		}
		missing("needs llama.cpp and a model (fill a folder with .ci/chat-model, and name it in SPANSEAL_TEST_CHAT)")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	host, port, _ := net.SplitHostPort(free.Addr().String())
	url = "http://" + free.Addr().String()
	free.Close()

	// More threads than one would spin while other tests have the cores.
	server := exec.Command(filepath.Join(dir, "bin", "llama-server"), "--model", filepath.Join(dir, "model.gguf"),
		"--host", host, "--port", port, "--threads", "1", "--parallel", "1", "--ctx-size", "2048", "--predict", "48", "--temp", "0")
	var log strings.Builder
	server.Stderr = &log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	t.Cleanup(stop)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if reply, err := http.Get(url + "/health"); err == nil {
			reply.Body.Close()
			if reply.StatusCode == http.StatusOK {
				return url, stop
			}
		}
	}
	stop()
	t.Fatalf("llama-server did not come up:\n%s", &log)
	return "", nil
}
