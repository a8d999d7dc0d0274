package disk

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestABoundedFolderKeepsToItsSize(t *testing.T) {
	const room = 64 // files
	folder := Bounded{Dir: t.TempDir(), Max: room * blockSize}
	for i := range 20 * room {
		folder.Write(fmt.Sprint(i), []byte("x"))
	}
	if kept := len(must.Get(os.ReadDir(folder.Dir))); kept < room/2 || kept > 3*room {
		t.Errorf("%d files are kept, in room for %d", kept, room)
	}
}

func TestWhatWasUsedLongestAgoGoesFirst(t *testing.T) {
	// With room for so few, every write makes room.
	folder := Bounded{Dir: t.TempDir(), Max: 3 * blockSize}
	for i, name := range []string{"used", "old", "newer"} {
		folder.Write(name, []byte(name))
		must.OK(t, os.Chtimes(filepath.Join(folder.Dir, name), time.Time{}, time.Now().AddDate(0, 0, i-10)))
	}
	folder.Read("used")
	folder.Write("new", []byte("new"))
	if got := fmt.Sprintf("%s,%s,%s,%s", folder.Read("used"), folder.Read("old"), folder.Read("newer"), folder.Read("new")); got != "used,,newer,new" {
		t.Errorf("kept %s", got)
	}
}
