package store

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestAnOlderProgramKeepsItsListWhileItRuns(t *testing.T) {
	s := Open(t.TempDir())
	older := Open(s.dir)
	must.Get(older.work.Temp())
	for day := 1; day <= 2; day++ {
		line := fmt.Appendf(nil, `{"time":"2026-01-0%dT00:00:00Z","event":"sealed","run_id":"%s"}`+"\n", day, idPrefix+strings.Repeat("a", 64))
		must.Do(os.WriteFile(s.path(oldLogFile), line, 0o600))
		appended := must.Get(s.Append(log.Entry{Event: log.Failed}))
		if got := appended[0].Index; got != int64(2*day-1) {
			t.Errorf("after day %d the next entry is %d", day, got)
		}
		// It flushes the file by its name, after it has let go of the lock.
		if running := day == 1; exists(s.path(oldLogFile)) != running {
			t.Errorf("running is %t, and the old file does not agree", running)
		}
		must.Do(older.Close())
	}
}
