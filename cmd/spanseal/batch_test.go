package main

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spanseal/spanseal/plugins/llm/chatmock"
)

// modelBatch is six specs for a model that never gives the same reply twice.
type modelBatch struct {
	*testing.T
	dir, cache, url string
	requests        atomic.Int32
	// stallAfter is how many requests are answered, and stalled is told of the next.
	stallAfter atomic.Int32
	stalled    chan struct{}
}

func newModelBatch(t *testing.T, cache string) *modelBatch {
	m := &modelBatch{T: t, dir: t.TempDir(), cache: cache, stalled: make(chan struct{}, 6)}
	m.stallAfter.Store(1000)
	const sentence = "Logs are kept for five years."
	mock := chatmock.New("", chatmock.Quote(sentence))
	ended := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := m.requests.Add(1)
		if n > m.stallAfter.Load() {
			m.stalled <- struct{}{}
			<-ended
			return
		}
		mock.ServeHTTP(w, r)
		fmt.Fprint(w, strings.Repeat(" ", int(n)))
	}))
	t.Cleanup(func() { close(ended); server.Close() })
	m.url = server.URL + "/v1"
	var specs string
	for i := range 6 {
		specs += fmt.Sprintf(`{"id": "q%d", "description": "How long are logs kept?"}`+"\n", i)
	}
	for name, text := range map[string]string{"specs.jsonl": specs, "logs.txt": sentence} {
		if err := os.WriteFile(filepath.Join(m.dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

// entryMember differs each time that a result is given, since each is logged.
var entryMember = regexp.MustCompile(`"entry":\d+,`)

// run runs the batch, and calls midway once three results have been printed.
func (m *modelBatch) run(status int, midway func(*os.Process), args ...string) (results []string, messages string) {
	m.Helper()
	command := exec.CommandContext(m.Context(), "spanseal", append([]string{"batch", "specs.jsonl", "--json", "--corpus", "logs.txt", "--model", "mock", "--model-url", m.url}, args...)...)
	var stderr strings.Builder
	command.Dir, command.Env, command.Stderr = m.dir, append(os.Environ(), "SPANSEAL_CACHE="+m.cache), &stderr
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		m.Fatal(err)
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		results = append(results, entryMember.ReplaceAllString(lines.Text(), ""))
		if len(results) == 3 && midway != nil {
			midway(command.Process)
		}
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != status {
		m.Fatalf("got %v, want status %d\n%s", err, status, &stderr)
	}
	return results, stderr.String()
}

// resume checks that only the last three specs are run, and none a second time.
func (m *modelBatch) resume(finished []string) {
	m.Helper()
	m.stallAfter.Store(1000)
	before := m.requests.Load()
	all, _ := m.run(0, nil, "--resume")
	again, _ := m.run(0, nil, "--resume")
	if asked := m.requests.Load() - before; asked != 3 || len(all) != 6 || !slices.Equal(all[:3], finished) || !slices.Equal(all, again) {
		m.Errorf("after %q, resuming made %d requests and gave %q, then %q", finished, asked, all, again)
	}
}

func TestBatchWithAModel(t *testing.T) {
	cache := t.TempDir()
	for _, c := range []struct {
		signal          os.Signal
		status, printed int
	}{{os.Kill, -1, 3}, {os.Interrupt, 1, 4}} {
		t.Run(c.signal.String(), func(t *testing.T) {
			if runtime.GOOS == "windows" {
				t.Skip("needs signals")
			}
			m := newModelBatch(t, cache)
			m.stallAfter.Store(3)
			results, _ := m.run(c.status, func(process *os.Process) {
				<-m.stalled
				if err := process.Signal(c.signal); err != nil {
					t.Error(err)
				}
			}, "--concurrency", "1")
			if len(results) != c.printed || m.requests.Load() != 4 || (c.printed > 3 && !strings.Contains(results[3], `"outcome":"interrupted"`)) {
				t.Fatalf("%d requests gave %q", m.requests.Load(), results)
			}
			m.resume(results[:3])
		})
	}
	t.Run("tokens", func(t *testing.T) {
		m := newModelBatch(t, cache)
		results, messages := m.run(1, nil, "--max-tokens", fmt.Sprint(3*chatmock.Tokens))
		if m.requests.Load() != 3 || !strings.Contains(messages, "stopped before line 4") {
			t.Fatalf("%d requests, and %s", m.requests.Load(), messages)
		}
		m.resume(results)
	})
	t.Run("tokens of failed calls", func(t *testing.T) {
		m := newModelBatch(t, cache)
		babbler := chatmock.New("", chatmock.Say("Five years, I think."))
		server := httptest.NewServer(babbler)
		defer server.Close()
		m.url = server.URL
		// Each run asks three times before it gives up.
		if _, messages := m.run(1, nil, "--max-tokens", fmt.Sprint(6*chatmock.Tokens)); len(babbler.Requests()) != 6 {
			t.Errorf("%d requests, and %s", len(babbler.Requests()), messages)
		}
	})
	t.Run("rate", func(t *testing.T) {
		// No machine is slow enough to earn a second request.
		m := newModelBatch(t, cache)
		m.run(1, nil, "--rate", "1/h", "--time-budget", (3 * time.Second).String())
		if m.requests.Load() > 1 {
			t.Errorf("%d requests were sent", m.requests.Load())
		}
	})
	t.Run("without resume", func(t *testing.T) {
		m := newModelBatch(t, cache)
		first, _ := m.run(0, nil)
		if second, _ := m.run(0, nil, "--rate", "100/s"); m.requests.Load() != 12 || first[0] == second[0] {
			t.Errorf("%d requests gave %s and %s", m.requests.Load(), first[0], second[0])
		}
	})
}
