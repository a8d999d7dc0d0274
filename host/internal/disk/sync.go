package disk

import (
	"runtime"
	"sync"
	"time"
)

// Syncer makes files and folders of one file system durable. Callers that
// arrive during a flush share the next one. The zero value is ready.
type Syncer struct {
	mu   sync.Mutex
	next *round // the round that callers may still join

	flushing sync.Mutex
	streak   int // paths flushed since the last pause
	credit   int // paths flushed singly since the last pause or bulk flush
	last     time.Time
}

type round struct {
	paths   map[string]error
	callers int
	once    sync.Once
}

// Flushing the whole file system costs a third of flushing a run's files
// singly, but it also waits for whatever other programs have written. So it
// is used only for many paths, in one round or a stream of them, and only when
// the data that waits would take no longer than flushing those singly.
const (
	bulkMinPaths = 8
	bulkStreak   = 128
	bytesPerPath = 64 << 10 // about what a disk writes in the time of one flush
	pause        = time.Second
)

// fullRound is the number of callers at which a round waits for no more.
const fullRound = 32

// Sync returns once the content of each file, and the entries of each folder,
// would survive a power cut.
func (s *Syncer) Sync(paths ...string) error {
	if len(paths) == 0 {
		return nil
	}
	joined := s.join(paths)
	joined.once.Do(func() {
		s.flushing.Lock()
		defer s.flushing.Unlock()
		s.gather()
		s.flush(joined.paths)
	})
	for _, path := range paths {
		if err := joined.paths[path]; err != nil {
			return err
		}
	}
	return nil
}

func (s *Syncer) join(paths []string) *round {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = &round{paths: make(map[string]error, len(paths))}
	}
	for _, path := range paths {
		s.next.paths[path] = nil
	}
	s.next.callers++
	return s.next
}

// gather closes the next round, once the goroutines that are ready to run have
// stopped joining it. A busy program thus flushes less often, and an idle one
// waits for nothing.
func (s *Syncer) gather() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for seen := 0; seen < s.next.callers && s.next.callers < fullRound; {
		seen = s.next.callers
		s.mu.Unlock()
		runtime.Gosched()
		s.mu.Lock()
	}
	s.next = nil
}

// flush sets the outcome of each path.
func (s *Syncer) flush(paths map[string]error) {
	if time.Since(s.last) > pause {
		s.streak, s.credit = 0, 0
	}
	s.credit += len(paths)
	if len(paths) >= bulkMinPaths && s.streak+len(paths) >= bulkStreak && flushAll(paths, int64(s.credit)*bytesPerPath) {
		s.credit = bulkStreak
	} else {
		flushEach(paths)
	}
	s.streak += len(paths)
	s.last = time.Now()
}
