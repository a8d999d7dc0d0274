package log

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestARunIsFoundWhateverBecameOfTheIndex(t *testing.T) {
	l := open(t.TempDir())
	grow := func(l *Log, n int, name string) {
		entries := make([]Entry, n)
		for i := range entries {
			entries[i] = Entry{Event: Asked, Caller: "ada", RunID: fmt.Sprint(name, i%700)}
		}
		must.Get(l.Append(entries...))
	}
	// check wants each run's entries, and returns the share of the log that it read for one.
	check := func(when string) float64 {
		t.Helper()
		all := read(l, Query{})
		for _, query := range []Query{{RunID: "a0"}, {RunID: "a255"}, {RunID: "a256"}, {RunID: "a7", From: 300}, {RunID: "b3"}, {RunID: "c3"}} {
			want := slices.DeleteFunc(slices.Clone(all), func(e Entry) bool { return !query.Selects(e) })
			if got := read(l, query); !slices.EqualFunc(got, want, func(a, b Entry) bool { return a.Salt == b.Salt }) {
				t.Errorf("%s, %+v finds %d entries, want %d", when, query, len(got), len(want))
			}
		}
		view, size := must.Get(l.View()), int64(0)
		defer view.Close()
		for _, lines := range view.stretchesOf("none") {
			size += lines.end - lines.start
		}
		return float64(size) / float64(view.Size())
	}
	grow(l, 600, "a")
	backup := must.Get(os.ReadFile(l.path(EntriesFile)))
	grow(l, 1000, "a")
	if share := check("at first"); share > 0.1 {
		t.Errorf("%.2f of the log is read", share)
	}

	must.Do(os.WriteFile(l.path(EntriesFile), backup, 0o600))
	check("after a restore")
	other := open(t.TempDir())
	grow(other, 1700, "b")
	must.Do(os.Rename(other.path(EntriesFile), l.path(EntriesFile)))
	check("with another history")
	grow(l, 100, "c")
	if share := check("once that has grown"); share > 0.1 {
		t.Errorf("%.2f of the log is read", share)
	}

	index := must.Get(os.ReadFile(l.path(indexFile)))
	clear(index[:100])
	must.Do(os.WriteFile(l.path(indexFile), index[:len(index)-5], 0o600))
	check("with a torn index")
}
