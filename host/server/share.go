package server

import (
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// maxShares bounds the callers whose shares are remembered.
const maxShares = 4096

// share is what one caller has of the server, so that none can use up its limits
// for all.
type share struct {
	rate *rate.Limiter
	// A caller's requests line up among themselves, and only the first stands in
	// the server's line. So callers are served in turn, however many each sends.
	forPlace, forBytes *semaphore.Weighted
	// queued counts its requests that wait, and spooled its bytes on disk.
	queued, spooled atomic.Int64
}

// shares holds those of the latest callers.
type shares struct {
	rate   int
	mu     sync.Mutex
	byName *simplelru.LRU[string, *share]
}

func newShares(perSecond int) *shares {
	byName, _ := simplelru.NewLRU[string, *share](maxShares, nil) // the size is positive
	return &shares{rate: perSecond, byName: byName}
}

func (s *shares) of(caller string) *share {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, known := s.byName.Get(caller)
	if !known {
		found = &share{rate: rate.NewLimiter(rate.Limit(s.rate), s.rate), forPlace: semaphore.NewWeighted(1), forBytes: semaphore.NewWeighted(1)}
		s.byName.Add(caller, found)
	}
	return found
}

// overdrawn reports whether a limit is spent for a caller who has own of the total.
// Past the limit there is as much again, for those who have no more than a little.
func overdrawn(total, limit, own, little int64) bool {
	return total > limit && (own > little || total > 2*limit)
}
