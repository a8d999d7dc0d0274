package store

import (
	"os"
	"strconv"
	"sync"
	"testing"
	"time"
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
	check(os.RemoveAll(byHand))
	seal(other, "c")
	seal(other, "d")
	must(other.Remove(t.Context(), []string{idFor("b"), idFor("c")}, false))
	seal(other, "b")
	// Another process may log a run after a later one.
	check(os.Mkdir(s.path(runsDir, idFor("early")), 0o700))
	check(s.log(event{time.Unix(1, 0), sealed, idFor("early"), []byte(`"early"`)}, event{Event: sealed, ID: "../log"}))
	expect("<b><d><a><early>")

	s.index.listed = s.index.listed.Add(-relistAfter)
	expect("<b><d><early>")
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
