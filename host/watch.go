package host

import (
	"fmt"
	"hash/maphash"
	"os"
	"sync"
	"time"

	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/corpus/folder"
	"github.com/spanseal/spanseal/host/internal/disk"
)

// restAfterLook makes a corpus of very many files cost a twentieth of the time
// at most: after a look, the next waits this many times as long as it took.
const restAfterLook = 20

// watch notices that the files of a corpus have changed, without reading them.
type watch struct {
	mu    sync.Mutex
	looks map[string]look
}

// look is the state of a corpus's files. If !sure, their timestamps are too recent
// to trust.
type look struct {
	state uint64
	sure  bool
	next  time.Time
}

// check looks at the source that key names, if it is time to. If the files may have
// changed, it calls changed, and other checks wait for that.
func (w *watch) check(key string, source corpus.Source, every time.Duration, changed func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	last, seen := w.looks[key]
	start := time.Now()
	if start.Before(last.next) {
		return
	}
	now := lookAt(source)
	now.next = start.Add(max(every, restAfterLook*time.Since(start)))
	if !seen && len(w.looks) == maxPinned {
		clear(w.looks)
		changed() // no snapshot may outlast the look at its files
	}
	if w.looks == nil {
		w.looks = map[string]look{}
	}
	w.looks[key] = now
	if seen && (!last.sure || now.state != last.state) {
		changed()
	}
}

var lookSeed = maphash.MakeSeed()

// lookAt reports no error, since reading the corpus will meet the same one.
func lookAt(source corpus.Source) look {
	found, err := folder.List(source.Path, source.Include, source.Exclude, source.Skip)
	if err != nil {
		return look{}
	}
	var state maphash.Hash
	state.SetSeed(lookSeed)
	fmt.Fprint(&state, found.Unread)
	sure := true
	for _, listed := range found.Files {
		maphash.WriteComparable(&state, listed)
		if file, err := os.Open(listed.Path); err == nil {
			stamp, settled := disk.StampOf(file)
			maphash.WriteComparable(&state, stamp)
			sure = sure && settled
			_ = file.Close() // it was not even read
		}
	}
	return look{state: state.Sum64(), sure: sure}
}
