package store

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestAListingFollowsTheLogUntilItIsOld(t *testing.T) {
	s := open(t, t.TempDir())
	expect := func(want string) {
		t.Helper()
		if got := summaries(s, Query{}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	byHand := seal(s, "a")
	seal(s, "b")
	expect("<b><a>")

	other := open(t, s.dir)
	must.Do(os.RemoveAll(byHand))
	seal(other, "c")
	seal(other, "d")
	must.Get(other.Remove(t.Context(), []string{idFor("b"), idFor("c")}, false))
	seal(other, "b")
	must.Get(s.Append(log.Entry{Event: log.Asked, RunID: "../log"}))
	expect("<b><d><a>")

	s.index.listed = s.index.listed.Add(-relistAfter)
	expect("<b><d>")
}

func TestEachRunOfALongLogHasItsOwnSummary(t *testing.T) {
	s := open(t, t.TempDir())
	must.Do(s.Create())
	lines, newestFirst := "", make([]string, 40)
	for i := range 40 {
		id, summary := idFor(strconv.Itoa(i)), strings.Repeat(strconv.Itoa(i), 200*i)
		second := i * 7 % 40
		newestFirst[39-second] = "<" + summary + ">"
		must.Do(os.Mkdir(s.path(runsDir, id), 0o700))
		lines += fmt.Sprintf(`{"time":"2030-01-01T00:00:%02dZ","event":"asked","run_id":%q,"caller":"","preset":%q}`+"\n", second, id, summary)
	}
	must.Do(os.WriteFile(s.path(logFile), []byte(lines), 0o600))
	if got, want := summaries(s, Query{}), strings.Join(newestFirst, ""); got != want {
		t.Errorf("got %.200s, want %.200s", got, want)
	}
}

func TestAListingMissesNoRunThatIsSealedMeanwhile(t *testing.T) {
	s := open(t, t.TempDir())
	var sealers sync.WaitGroup
	for i := range 24 {
		sealers.Go(func() {
			name := strconv.Itoa(i)
			seal(s, name)
			if got := summaries(s, Query{Match: func(e Entry) bool { return e.ID == idFor(name) }}); got != "<"+name+">" {
				t.Errorf("run %s is listed as %q", name, got)
			}
		})
	}
	sealers.Wait()
	if got, want := summaries(s, Query{}), summaries(Open(s.dir), Query{}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
