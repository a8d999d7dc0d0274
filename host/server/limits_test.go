package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/remote"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

func TestABodyOverTheLimit(t *testing.T) {
	s := newSite(t, Options{Limits: Limits{Body: 1000}})
	fits := invoices + strings.Repeat(" ", 1000-len(invoices))
	chunked := func(body string) io.Reader { return io.MultiReader(strings.NewReader(body)) }
	s.send("POST /v1/runs", fits).result()
	s.do(s.request("POST /v1/runs", chunked(fits))).result()
	for _, line := range []string{"POST /v1/runs", "POST /v1/calls", "POST /mcp"} {
		s.send(line, fits+" ").refused(http.StatusRequestEntityTooLarge, "too_large")
		s.do(s.request(line, chunked(fits+" "))).refused(http.StatusRequestEntityTooLarge, "too_large")
	}
}

func TestAClientThatSendsBeforeItListensHearsTheRefusal(t *testing.T) {
	s := newSite(t, Options{Limits: Limits{Body: 1000}})
	body := strings.Repeat(" ", 32<<20)
	for _, sent := range []io.Reader{strings.NewReader(body), io.MultiReader(strings.NewReader(body))} {
		connection, request := must.Get(net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))), s.request("POST /v1/runs", sent)
		s.ok(request.Write(connection))
		if got := must.Get(http.ReadResponse(bufio.NewReader(connection), request)); got.StatusCode != http.StatusRequestEntityTooLarge {
			t.Errorf("got %s", got.Status)
		}
		s.ok(connection.Close())
	}
}

func TestTheRateIsSpentOnlyByHoldersOfTheToken(t *testing.T) {
	s := newSite(t, Options{Limits: Limits{Rate: 1}})
	for range 5 {
		stranger := s.request("GET /v1/runs", nil)
		stranger.Header.Del("Authorization")
		s.do(stranger).refused(http.StatusUnauthorized, "unauthorized")
	}
	as[runPage](s.send("GET /v1/runs", ""))
	s.until("the rate is exceeded", func() bool { return s.send("GET /v1/runs", "").StatusCode == http.StatusTooManyRequests })
	as[any](s.send("GET /health", ""))
	s.until("it has recovered", func() bool { return s.send("GET /v1/runs", "").StatusCode == http.StatusOK })
}

func TestAFullServerRefusesAndRecovers(t *testing.T) {
	s := newSite(t, Options{Limits: Limits{Active: 1, Queue: 1}})
	first := s.sendLater("POST /v1/calls", holdCall)
	<-s.held
	second := s.sendLater("POST /v1/runs", invoices)
	s.until("the second waits", func() bool { return s.gate.waiting() == 1 })
	s.send("POST /v1/runs", invoices).refused(http.StatusServiceUnavailable, "busy")
	as[any](s.send("GET /health", ""))
	s.wantMetrics("spanseal_http_requests_active 1", "spanseal_http_requests_waiting 1", `spanseal_http_requests_total{route="POST /v1/runs",status="503"} 1`)

	close(s.release)
	(<-first).result()
	(<-second).result()
	s.wantMetrics(`spanseal_runs_total{mode="ask",outcome="answered"} 1`)
}

func TestAWaitEnds(t *testing.T) {
	s := newSite(t, Options{Limits: Limits{Active: 1, Wait: time.Millisecond}})
	first := s.sendLater("POST /v1/calls", holdCall)
	<-s.held
	s.send("POST /v1/runs", invoices).refused(http.StatusServiceUnavailable, "busy")
	close(s.release)
	(<-first).result()
}

// A request that has waited, or a run that takes long, is not a slow client.
func TestOnlyTheTransferIsTimed(t *testing.T) {
	const transfer = 500 * time.Millisecond
	s := newSite(t, Options{Limits: Limits{Active: 1, Transfer: transfer}})
	first := s.sendLater("POST /v1/calls", holdCall)
	<-s.held
	second := s.sendLater("POST /v1/runs", invoices+strings.Repeat(" ", 1<<16))
	s.until("the second waits", func() bool { return s.gate.waiting() == 1 })
	time.Sleep(transfer + transfer/2)
	close(s.release)
	(<-first).result()
	(<-second).result()
}

func TestSlowClientsAreCutOff(t *testing.T) {
	s := newSite(t, Options{Limits: Limits{Transfer: 300 * time.Millisecond}})
	const head = "POST /v1/runs HTTP/1.1\r\nHost: test\r\nContent-Length: 100\r\n"
	for sent, status := range map[string]int{
		head:           0,
		head + "\r\n{": http.StatusUnauthorized,
		head + "Authorization: Bearer " + testToken + "\r\n\r\n{": http.StatusRequestTimeout,
	} {
		connection := must.Get(net.Dial("tcp", strings.TrimPrefix(s.url, "http://")))
		s.ok(connection.SetDeadline(time.Now().Add(time.Minute)))
		must.Get(io.WriteString(connection, sent))
		text, err := io.ReadAll(connection)
		s.ok(err)
		s.ok(connection.Close())
		if status == 0 {
			continue
		}
		request := s.request("POST /v1/runs", nil)
		got := must.Get(http.ReadResponse(bufio.NewReader(strings.NewReader(string(text))), request))
		if err := documented().check(request, got, must.Get(io.ReadAll(got.Body))); err != nil || got.StatusCode != status {
			t.Errorf("%q gets %s (%v)", sent, text, err)
		}
	}
}

func TestAClientThatLeavesLosesNoRun(t *testing.T) {
	s := newSite(t, Options{Limits: Limits{Active: 1}})
	ctx, leave := context.WithCancel(t.Context())
	left := make(chan error)
	post := func(line, body string) {
		_, err := s.client.Do(s.request(line, strings.NewReader(body)).WithContext(ctx))
		left <- err
	}
	go post("POST /v1/calls", holdCall)
	<-s.held
	go post("POST /v1/runs", invoices)
	s.until("the second waits", func() bool { return s.gate.waiting() == 1 })
	leave()
	if first, second := <-left, <-left; first == nil || second == nil {
		t.Fatal("a client was answered")
	}
	as[any](s.send("GET /health", ""))
	close(s.release)
	s.until("both are sealed", func() bool { return len(s.sealedRuns()) == 2 })
	for _, run := range s.sealedRuns() {
		if run.Outcome != record.Answered {
			t.Errorf("got %+v", run)
		}
	}
}

func TestAStopFinishesItsRuns(t *testing.T) {
	s := newSite(t, Options{Limits: Limits{Active: 1}})
	first := s.sendLater("POST /v1/calls", holdCall)
	<-s.held
	second := s.sendLater("POST /v1/runs", invoices)
	s.until("the second waits", func() bool { return s.gate.waiting() == 1 })
	s.stop()
	s.until("it stops", func() bool { return strings.Contains(s.log.String(), `"stopping"`) })
	close(s.release)
	if a, b := (<-first).result(), (<-second).result(); a.Outcome != record.Answered || b.Outcome != record.Answered {
		t.Errorf("got %+v and %+v", a, b)
	}
	s.ok(s.stopped())
}

func TestAStopSealsRunsThatOutlastIt(t *testing.T) {
	s := newSite(t, Options{Limits: Limits{Active: 1, Stop: time.Millisecond}})
	first := s.sendLater("POST /v1/calls", holdCall)
	<-s.held
	second := s.sendLater("POST /v1/runs", invoices)
	s.until("the second waits", func() bool { return s.gate.waiting() == 1 })
	s.stop()
	s.ok(s.stopped())
	(<-second).refused(http.StatusServiceUnavailable, "stopping")
	if got, runs := (<-first).result(), s.sealedRuns(); got.Outcome != record.Interrupted || len(runs) != 1 || runs[0].RunID != got.RunID {
		t.Errorf("got %+v, and there are %+v", got, runs)
	}
}

func TestCallersCannotAddLabels(t *testing.T) {
	s := newSite(t, Options{})
	for i := range 3 {
		s.send(fmt.Sprintf("GET /v1/runs/odd%d", i), "")
		s.send(fmt.Sprintf("ODD%d /odd%[1]d", i), "")
	}
	s.wantMetrics(`{route="GET /v1/runs/{id}",status="404"} 3`, `{route="none",status="404"} 3`, "go_goroutines")
}

func (s *site) wantMetrics(lines ...string) {
	s.Helper()
	for _, line := range lines {
		// A request is counted just after its reply.
		s.until("the metrics have "+line, func() bool { return strings.Contains(s.send("GET /metrics", "").body, line) })
	}
}

func TestAFleetThatDoesNoJobIsNamedAsTheCause(t *testing.T) {
	for cause, want := range map[error]problem{
		remote.ErrNoWorker: {Status: http.StatusServiceUnavailable, Code: "no_worker"},
		remote.ErrRefused:  {Status: http.StatusBadGateway, Code: "worker_refused"},
	} {
		s := newSite(t, Options{Run: host.RunOptions{Workers: remote.Delegate(func(context.Context, remote.Job) ([]byte, error) {
			return nil, fmt.Errorf("%w: at queue.internal", cause)
		})}})
		got := s.send("POST /v1/runs", invoices)
		got.refused(want.Status, want.Code)
		if strings.Contains(got.body, "queue.internal") || !strings.Contains(s.log.String(), "queue.internal") {
			t.Errorf("the details belong in the log alone: %s", got.body)
		}
	}
}
