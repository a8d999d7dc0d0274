package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestRealModel runs the session in testdata/llama against llama.cpp at $URL,
// until it says stopmodel.
func TestRealModel(t *testing.T) {
	url, stop := startLlama(t, 48)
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

// BenchmarkRealModel has that model pick answers to every 40th of the first 600
// questions in the folder SPANSEAL_BENCH_SUITE, and prints eval's report.
func BenchmarkRealModel(b *testing.B) {
	folder := os.Getenv("SPANSEAL_BENCH_SUITE")
	questions, err := os.ReadFile(filepath.Join(folder, "problems.jsonl"))
	if err != nil {
		b.Skip(err)
	}
	var suite string
	for group := range slices.Chunk(strings.SplitAfter(string(questions), "\n")[:600], 40) {
		suite += group[len(group)-1]
	}
	url, _ := startLlama(b, 256)
	o := newOffice(b, map[string]string{
		"suite.jsonl":   suite,
		"spanseal.yaml": "plugins: {llm: {config: {mode: pick}}}\npresets: {default: {top_k: 1}}\n",
	})
	fmt.Print(o.spanseal(0, "eval", "--suite", "suite.jsonl", "--corpus", filepath.Join(folder, "corpus.jsonl"),
		"--model", "smol", "--model-url", url, "--concurrency", "1"))
}

func startLlama(t testing.TB, replyTokens int) (url string, stop func()) {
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
		"--host", host, "--port", port, "--threads", "1", "--parallel", "1", "--ctx-size", "2048", "--predict", fmt.Sprint(replyTokens), "--temp", "0")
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
