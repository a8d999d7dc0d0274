package log

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
	"github.com/spanseal/spanseal/host/record"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func hour(n int) time.Time { return epoch.Add(time.Duration(n) * time.Hour) }

func open(dir string) *Log { return Open(dir, new(disk.Syncer)) }

// hourly returns entries from to to, two in each hour, of many lengths.
func hourly(from, to int) (entries []Entry) {
	for i := from; i < to; i++ {
		entries = append(entries, Entry{
			Time: hour(i / 2), Imported: true, Event: Asked, RunID: fmt.Sprint("run", i), Caller: "caller" + strconv.Itoa(i%3),
			Preset: strings.Repeat("p", i%7*i%11*300),
		})
	}
	return entries
}

func newKey(t testing.TB) sign.PrivateKey {
	path := filepath.Join(t.TempDir(), "key")
	must.Get(sign.GenerateKey(path, path+".pub"))
	return must.Get(sign.LoadPrivateKey(path, nil))
}

func read(l *Log, query Query) (entries []Entry) {
	view := must.Get(l.View())
	defer view.Close()
	for entry, err := range view.Entries(query) {
		entries = append(entries, must.Get(entry, err))
	}
	return entries
}

func checkpoint(l *Log, key sign.PrivateKey) (Checkpoint, error) {
	head, err := l.Head()
	if err != nil {
		return Checkpoint{}, err
	}
	defer head.Close()
	signed, err := head.Sign(key)
	if err != nil {
		return signed, err
	}
	return signed, l.Keep(signed)
}

// check holds a log to its kept checkpoints.
func check(l *Log) (*Checked, error) {
	view := must.Get(l.View())
	defer view.Close()
	return view.Check(must.Get(l.Checkpoints()), func(Entry) {})
}

func TestAQuerySelectsWhatAScanWould(t *testing.T) {
	l := open(t.TempDir())
	all := must.Get(l.Append(hourly(0, 60)...))
	rapid.Check(t, func(t *rapid.T) {
		query := Query{From: rapid.Int64Range(0, 62).Draw(t, "from"), Caller: rapid.SampledFrom([]string{"", "caller1"}).Draw(t, "caller")}
		since, until := rapid.IntRange(-1, 31).Draw(t, "since"), rapid.IntRange(-1, 31).Draw(t, "until")
		query.Since, query.Until = hour(since), hour(until)
		var got, want []int64
		for _, entry := range read(l, query) {
			got = append(got, entry.Index)
		}
		for i, entry := range all {
			if int64(i) >= query.From && since <= i/2 && i/2 < until && (query.Caller == "" || i%3 == 1) {
				want = append(want, entry.Index)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestWritersShareOneOrder(t *testing.T) {
	dir, key := t.TempDir(), newKey(t)
	const writers, each = 24, 25
	var group sync.WaitGroup
	var given sync.Map
	logs := []*Log{open(dir), open(dir), open(dir)}
	for writer := range writers {
		group.Go(func() {
			for i := range each {
				name := fmt.Sprint(writer, "/", i)
				given.Store(must.Get(logs[writer%3].Append(Entry{Event: Asked, RunID: name}))[0].Index, name)
			}
			must.Get(checkpoint(logs[writer%3], key))
		})
	}
	group.Wait()
	for _, entry := range read(logs[0], Query{}) {
		if name, _ := given.Load(entry.Index); name != entry.RunID {
			t.Errorf("entry %d is of %s, but was given to %v", entry.Index, entry.RunID, name)
		}
	}
	if checked := must.Get(check(logs[0])); checked.Size != writers*each {
		t.Errorf("%d entries", checked.Size)
	}
}

func TestAnAppendMendsATornEnd(t *testing.T) {
	l := open(t.TempDir())
	must.Get(l.Append(hourly(0, 3)...))
	whole := must.Get(os.ReadFile(l.path(EntriesFile)))
	for cut := 0; cut <= len(whole); cut += max(1, (len(whole)-cut)/8) {
		must.Do(os.WriteFile(l.path(EntriesFile), whole[:cut], 0o600))
		if got, want := len(read(l, Query{})), bytes.Count(whole[:cut], []byte("\n")); got != want {
			t.Fatalf("cut at %d, a reader sees %d entries, not %d", cut, got, want)
		}
		// An entry that lacks only its line break is kept.
		want := int64(bytes.Count(whole[:min(cut+1, len(whole))], []byte("\n")))
		if got := must.Get(l.Append(Entry{Event: Failed}))[0].Index; got != want || must.Get(check(l)).Size != want+1 {
			t.Fatalf("cut at %d, the next entry is %d, not %d", cut, got, want)
		}
	}
	spoilt := append(whole, "junk\n"...)
	must.Do(os.WriteFile(l.path(EntriesFile), spoilt, 0o600))
	if _, err := l.Append(Entry{Event: Failed}); !errors.Is(err, ErrDamaged) || !bytes.Equal(must.Get(os.ReadFile(l.path(EntriesFile))), spoilt) {
		t.Errorf("after a whole line that is no entry: %v", err)
	}
}

func TestTimeNeverGoesBack(t *testing.T) {
	l := open(t.TempDir())
	ahead := Entry{Event: Asked, Time: time.Now().Add(time.Hour).UTC()}
	must.Do(os.WriteFile(l.path(EntriesFile), append(must.Get(ahead.line()), '\n'), 0o600))
	if next := must.Get(l.Append(Entry{Event: Asked}))[0]; !next.Time.Equal(ahead.Time) || time.Since(next.Clock) > time.Minute {
		t.Errorf("%+v follows %v", next, ahead.Time)
	}
}

func TestTheTreeFileIsOnlyACache(t *testing.T) {
	l, key := open(t.TempDir()), newKey(t)
	must.Get(l.Append(hourly(0, 300)...))
	backup := must.Get(os.ReadFile(l.path(EntriesFile)))
	must.Get(l.Append(hourly(300, 1100)...))
	tree := must.Get(os.ReadFile(l.path(treeFile)))
	for name, spoilt := range map[string][]byte{
		"whole": tree, "gone": nil, "cut short": tree[:len(tree)-40], "zeroed by a power cut": append(slices.Clone(tree[:len(tree)-32]), make([]byte, 32)...),
	} {
		must.Do(os.WriteFile(l.path(treeFile), spoilt, 0o600))
		must.Get(checkpoint(l, key))
		if _, err := check(l); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}

	must.Do(os.WriteFile(l.path(EntriesFile), backup, 0o600))
	for _, grown := range [][]Entry{nil, hourly(300, 1100)} {
		must.Get(l.Append(grown...))
		if _, err := checkpoint(l, key); !errors.Is(err, ErrRewritten) {
			t.Errorf("a second history was signed: %v", err)
		}
	}
	must.Do(os.RemoveAll(l.path(checkpointsDir)))
	must.Get(checkpoint(l, key))
	must.Get(check(l))
}

func TestImport(t *testing.T) {
	l := open(t.TempDir())
	old := `{"time":"2026-01-02T00:00:00Z","event":"sealed","run_id":"b","summary":{"mode":"ask","outcome":"answered"}}
{"time":"2026-01-01T00:00:00Z","event":"sealed","run_id":"a"}
{"time":"2026-01-03T00:00:00Z","event":"sea
{"time":"2026-01-04T00:00:00Z","event":"removed","run_id":"a"}
`
	manifestOf := func(id string) record.Digest { return record.Digest("of " + id) }
	want := "01 asked a of a;02 asked b of banswered;04 removed a ;"
	expect := func(view View, err error) {
		t.Helper()
		got := ""
		for e, err := range must.Get(view, err).Entries(Query{}) {
			got += fmt.Sprintf("%02d %s %s %s%s;", must.Get(e, err).Time.Day(), e.Event, e.RunID, e.Manifest, e.Outcome)
			if !e.Imported {
				t.Errorf("%+v is not marked", e)
			}
		}
		must.Do(view.Close())
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	// The second round stands for a crash before the old file was deleted, and an
	// older program that added to it.
	for range 2 {
		must.Do(os.WriteFile(l.path(OldFile), []byte(old), 0o600))
		expect(l.Preview(manifestOf))
		must.Do(l.Import(manifestOf, func() bool { return false }))
		expect(l.View())
		if _, err := os.Stat(l.path(OldFile)); err == nil {
			t.Error("the old file stays")
		}
		old += `{"time":"2026-01-05T00:00:00Z","event":"sealed","run_id":"a"}` + "\n"
		want += "05 asked a of a;"
	}
}
