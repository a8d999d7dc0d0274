package host

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/internal/corpus"
)

func TestAWatchNoticesOnlyWhatTheCorpusHolds(t *testing.T) {
	source := corpus.Source{Path: t.TempDir(), Exclude: []string{"*.log"}}
	in := func(name string) string { return filepath.Join(source.Path, name) }
	write := func(name, text string) func() error {
		return func() error { return os.WriteFile(in(name), []byte(text), 0o600) }
	}
	var w watch
	for i, step := range []struct {
		change func() error
		want   bool
	}{
		{write("a.md", "one"), false}, // the first look
		{func() error { return nil }, false},
		{write("a.md", "two"), true},
		{write("b.log", "excluded"), false},
		{write(".hidden", "hidden"), false},
		{write("b.md", "new"), true},
		{func() error { return os.Rename(in("b.md"), in("c.md")) }, true},
		{func() error { return os.Remove(in("c.md")) }, true},
	} {
		if err := step.change(); err != nil {
			t.Fatal(err)
		}
		for !lookAt(source).sure || time.Now().Before(w.looks["docs"].next) {
			time.Sleep(5 * time.Millisecond)
		}
		got := false
		if w.check("docs", source, time.Nanosecond, func() { got = true }); got != step.want {
			t.Errorf("step %d: changed is %t", i, got)
		}
	}
}
