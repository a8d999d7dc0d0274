package server

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestTheLogIsListedSignedAndExported(t *testing.T) {
	key := filepath.Join(t.TempDir(), "key")
	must.Get(audit.GenerateKey(key, key+".pub"))
	s := newSite(t, Options{Notary: &audit.Notary{Key: must.Get(audit.LoadKey(key, nil))}, CheckpointEvery: 10 * time.Millisecond})
	const call = `{"plugin": "echo", "function": "run"}`
	for range 3 {
		s.send("POST /v1/calls", call)
	}
	type page struct {
		Entries []host.LogEntry `json:"entries"`
		Next    *int64          `json:"next"`
	}
	first, rest := as[page](s.send("GET /v1/log?limit=2&event=asked", "")), as[page](s.send("GET /v1/log?from=2", ""))
	if len(first.Entries) != 2 || *first.Next != 2 || len(rest.Entries) != 1 || !rest.Entries[0].Repeat || rest.Next != nil {
		t.Errorf("%+v, then %+v", first, rest)
	}
	for _, wrong := range []string{"?event=sealed", "?from=-1", "/export?since=2999-01-01T00:00:00Z"} {
		if got := s.send("GET /v1/log"+wrong, ""); got.StatusCode != http.StatusUnprocessableEntity {
			t.Errorf("%s: %s", wrong, got.body)
		}
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		state := as[audit.LogState](s.send("GET /v1/log/state", ""))
		if state.Checkpoint != nil && state.Checkpoint.Size == 3 {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("the schedule leaves %+v", state)
		}
	}

	s.ok(os.WriteFile(s.path("period.zip"), []byte(s.send("GET /v1/log/export", "").body), 0o600))
	report := must.Get(audit.Inspect(t.Context(), s.host, []string{s.path("period.zip")}, audit.Options{Keys: []string{key + ".pub"}}))
	if !report.Passed() || report.Logs[0].Askings != 3 {
		t.Errorf("%+v", report)
	}

	s.send("POST /v1/calls", call)
	s.stop()
	s.ok(s.stopped())
	if last := must.Get(audit.StateOf(s.host)).Checkpoint; last.Size != 4 || !strings.Contains(s.log.String(), last.Root) {
		t.Errorf("the last checkpoint is %+v", last)
	}
}
