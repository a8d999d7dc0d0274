package server

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func padded(body string, size int) string { return body + strings.Repeat(" ", size-len(body)) }

func TestLargeRequestsWaitTheirTurnByBytes(t *testing.T) {
	const size, requests = 256 << 10, 32
	s := newSite(t, Options{Limits: Limits{ActiveBytes: 2 * size, Active: requests}})
	var replies []<-chan reply
	for i := range requests {
		replies = append(replies, s.sendLater("POST /v1/calls", padded(fmt.Sprintf(`{"plugin": "hold", "function": "run", "input": {"n": %d}}`, i), size)))
	}
	s.until("all have arrived", func() bool { return s.gate.waiting()+len(s.held) == requests })
	if len(s.held) != 2 {
		t.Errorf("%d are worked on", len(s.held))
	}
	s.send("POST /v1/runs", invoices).result() // a question passes them

	close(s.release)
	for i, replied := range replies {
		if got := (<-replied).result(); !strings.Contains(got.Call.Output, fmt.Sprint(i)) {
			t.Errorf("request %d gets %+v", i, got.Call)
		}
	}
	s.send("POST /v1/runs", padded(invoices, 3*size)).result() // one that is larger than all the room
	s.until("the disk is free again", func() bool { return s.spool.used.Load() == 0 })
}

// stall sends the start of an upload of that size, and no more.
func (s *site) stall(size, sent int) net.Conn {
	connection := must.Get(net.Dial("tcp", strings.TrimPrefix(s.url, "http://")))
	s.Cleanup(func() { _ = connection.Close() })
	must.Get(fmt.Fprintf(connection, "POST /v1/runs HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", testToken, size))
	must.Get(io.WriteString(connection, padded("{", sent)))
	return connection
}

func TestStalledUploadsMakeNoQuestionWait(t *testing.T) {
	// A request that had to wait at all would be refused.
	s := newSite(t, Options{Limits: Limits{Active: 2, Wait: time.Nanosecond, Transfer: time.Hour}})
	for range 100 {
		s.stall(100, 1)
		s.stall(16<<20, 2*smallBody)
	}
	s.until("all have stalled", func() bool { return s.spool.used.Load() == 100*2*smallBody })
	s.send("POST /v1/runs", invoices).result()
	s.send("POST /v1/runs", padded(invoices, 1<<20)).result()
}

func TestUploadsTakeOnlySoMuchDisk(t *testing.T) {
	const size = 2 * smallBody
	s := newSite(t, Options{Limits: Limits{Body: size, Transfer: time.Hour}})
	var last net.Conn
	for range spooledBodies {
		last = s.stall(size, size-1)
	}
	s.until("all have stalled", func() bool { return s.spool.used.Load() == spooledBodies*(size-1) })
	s.send("POST /v1/runs", padded(invoices, size)).refused(http.StatusServiceUnavailable, "busy")
	s.send("POST /v1/runs", invoices).result()
	s.addUser("ann", access.Admin).send("POST /v1/runs", padded(invoices, size)).result()
	s.ok(last.Close())
	s.until("there is room", func() bool { return s.send("POST /v1/runs", padded(invoices, size)).StatusCode == http.StatusOK })
}

func TestCallersTakeTurns(t *testing.T) {
	const queue = 32
	s := newSite(t, Options{Limits: Limits{Active: 1, Queue: queue}})
	ann := s.addUser("ann", access.Admin)
	var flood []<-chan reply
	for range 1 + queue {
		flood = append(flood, s.sendLater("POST /v1/calls", holdCall))
	}
	s.until("the queue is full", func() bool { return s.gate.waiting() == queue })
	s.send("POST /v1/calls", holdCall).refused(http.StatusServiceUnavailable, "busy")

	answered := make(chan reply)
	go func() { answered <- ann.send("POST /v1/runs", invoices) }()
	s.until("she waits too", func() bool { return s.gate.waiting() == queue+1 })
	// She is behind only the active request and the first that waits.
	s.release <- struct{}{}
	s.release <- struct{}{}
	(<-answered).result()

	close(s.release)
	for _, replied := range flood {
		(<-replied).result()
	}
}

func TestEachCallerHasARateOfTheirOwn(t *testing.T) {
	s := newSite(t, Options{Limits: Limits{Rate: 1}})
	ann := s.addUser("ann", access.Admin)
	s.until("the rate is exceeded", func() bool { return s.send("GET /v1/runs", "").StatusCode == http.StatusTooManyRequests })
	as[runPage](ann.send("GET /v1/runs", ""))
}
