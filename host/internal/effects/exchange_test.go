package effects

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spanseal/spanseal/abi"
)

func describe(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s [%s] [%s] [%s]", r.Method, r.RequestURI, body, r.Header.Get("X-Note"), r.Header.Get("Authorization"))
}

func packed(text string) []byte {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = io.WriteString(writer, text)
	writer.Close()
	return buffer.Bytes()
}

func encoded(coding string, body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", coding)
		_, _ = w.Write(body)
	}
}

func TestExchange(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["X-Many"] = []string{"a", "b\xff"}
		w.Header().Set("X-Offered", r.Header.Get("Accept-Encoding"))
		w.WriteHeader(http.StatusTeapot)
		describe(w, r)
	})
	got := send(t, liveWith(granting(server)), "post", server.URL+"/a b?q=c d", "hello", "x-note", "n", "Content-Length", "2", "Accept-Encoding", "br")
	got.wantBody(t, "POST /a%20b?q=c%20d [hello] [n] []")
	if got.Status != http.StatusTeapot || got.Headers["x-many"] != "a,b\uFFFD" || got.Headers["x-offered"] != "gzip" {
		t.Errorf("head = %s", got.Reply.Head)
	}
}

func TestOnlyWhatIsGrantedIsSent(t *testing.T) {
	server, other := serve(t, describe), serve(t, describe)
	live := liveWith(abi.Grants{HTTP: []abi.HTTPGrant{{Host: "127.0.0.1", Ports: []int{server.port()}}}})
	send(t, live, "GET", other.URL, "").wantFault(t, abi.Denied, "http GET "+other.URL)
	send(t, live, "GET", server.as("api.example.com")+"/private?q=1", "").wantFault(t, abi.Denied, "http GET "+server.as("api.example.com"))
	send(t, live, "POST", server.URL, "").wantFault(t, abi.Denied, "http POST "+server.URL)
	for _, url := range []string{"", "/relative", "ftp" + server.URL[4:], server.as("user@127.0.0.1"), server.as("2130706433"), server.as("bücher.example"), server.URL + "/\r\n"} {
		send(t, live, "GET", url, "").wantFault(t, abi.Denied, "invalid_request")
	}
	send(t, live, "CONNECT", server.URL, "").wantFault(t, abi.Denied, "invalid_request")
	send(t, live, "GET", server.URL, "", "a: b\r\nc", "d").wantFault(t, abi.Denied, "invalid_request")
	send(t, live, "GET", server.URL, "", "X-Note", "a\r\nHost: b").wantFault(t, abi.Denied, "header x-note")
	for _, name := range []string{"HOST", "X_Forwarded_Host", "X-HTTP-Method-Override", "Transfer-Encoding", "Upgrade"} {
		send(t, live, "GET", server.URL, "", name, "x").wantFault(t, abi.Denied, "header "+strings.ToLower(name))
	}
	server.wantUntouched(t)
	other.wantUntouched(t)
}

func TestANameNeedsAGrantForASpecialAddress(t *testing.T) {
	server := serve(t, say("inside"))
	url := server.as("api.example.com")
	unnamed := abi.HTTPGrant{Host: "*.example.com", Ports: []int{server.port()}, Addresses: []string{"10.0.0.0/8"}}
	named := unnamed
	named.Addresses = []string{"127.0.0.1"}

	refused := liveWith(abi.Grants{HTTP: []abi.HTTPGrant{unnamed}})
	send(t, refused, "GET", url, "").wantFault(t, abi.Denied, "special_address GET "+url)
	server.wantUntouched(t)

	allowed := liveWith(abi.Grants{HTTP: []abi.HTTPGrant{named}})
	allowed.network = refused.network
	send(t, allowed, "GET", url, "").wantBody(t, "inside")
	// The connection that is now open must not serve the other plugin.
	send(t, refused, "GET", url, "").wantFault(t, abi.Denied, "special_address GET "+url)

	local := liveWith(abi.Grants{HTTP: []abi.HTTPGrant{{Host: "localhost", Ports: []int{server.port()}}}})
	send(t, local, "GET", server.as("LocalHost."), "").wantBody(t, "inside")
}

func TestCallsShareConnectionsButNoCookies(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
		fmt.Fprint(w, "cookies: ", len(r.Cookies()))
	})
	for range 5 {
		got := send(t, NewLive(granting(server), abi.Limits{Reply: 100}, Secrets{}), "GET", server.URL, "")
		if got.wantBody(t, "cookies: 0"); bytes.Contains(got.Reply.Head, []byte("session")) {
			t.Errorf("the cookie is in the reply: %s", got.Reply.Head)
		}
	}
	if n := server.connections.Load(); n != 1 {
		t.Errorf("five calls made %d connections", n)
	}
}

// dropping breaks the first connections, before the reply or in the midst of it.
func dropping(times int32, then http.HandlerFunc) http.HandlerFunc {
	var seen atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		n := seen.Add(1)
		if n > times {
			then(w, r)
			return
		}
		if n%2 == 0 {
			_, _ = io.WriteString(w, "half")
			_ = http.NewResponseController(w).Flush()
		}
		panic(http.ErrAbortHandler)
	}
}

func TestARequestIsSentAgainOnlyIfItSaysSo(t *testing.T) {
	t.Parallel()
	once := serve(t, dropping(1, describe))
	send(t, liveWith(granting(once)), "POST", once.URL, "pay").wantFault(t, abi.EffectFailed, "broken_reply")

	twice := serve(t, dropping(2, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Header.Get(resendHeader))
		describe(w, r)
	}))
	got := send(t, liveWith(granting(twice)), "POST", twice.URL, "ask", resendHeader, "true")
	got.wantBody(t, "POST / [ask] [] []")

	always := serve(t, dropping(99, describe))
	send(t, liveWith(granting(always)), "POST", always.URL, "ask", resendHeader, "true").wantFault(t, abi.EffectFailed, "broken_reply")
	if got.Headers[resentHeader] != "2" || once.requests.Load() != 1 || always.requests.Load() != 3 {
		t.Errorf("recorded %s; the others got %d and %d requests", got.Reply.Head, once.requests.Load(), always.requests.Load())
	}
}

func TestRedirectsAreFollowedAndRecorded(t *testing.T) {
	last := serve(t, describe)
	for status, want := range map[int]string{
		http.StatusFound:             "GET /end [] [n] []",
		http.StatusSeeOther:          "GET /end [] [n] []",
		http.StatusTemporaryRedirect: "POST /end [body] [n] []",
	} {
		first := serve(t, redirect(status, last.URL+"/end#part"))
		got := send(t, liveWith(granting(first, last)), "POST", first.URL, "body", "X-Note", "n", "Authorization", "mine")
		if got.wantBody(t, want); !slices.Equal(got.Redirects, []string{last.URL + "/end"}) {
			t.Errorf("redirects = %q", got.Redirects)
		}
	}
}

func TestEachRedirectIsChecked(t *testing.T) {
	second := serve(t, describe)
	for _, c := range []struct {
		target string
		also   abi.HTTPGrant
		want   string
	}{
		{second.URL + "/x", abi.HTTPGrant{Host: "example.com"}, "http POST " + second.URL},
		{second.URL, abi.HTTPGrant{Host: "127.0.0.1", Ports: []int{second.port()}}, "http POST " + second.URL},
		{second.as("example.com"), abi.HTTPGrant{Host: "example.com", Ports: []int{second.port()}, Methods: []string{"POST"}},
			"special_address POST " + second.as("example.com")},
		{"file:///x", second.grant(), "invalid_redirect"},
		{"http://%", second.grant(), "invalid_redirect"},
	} {
		first := serve(t, redirect(http.StatusTemporaryRedirect, c.target))
		got := send(t, liveWith(abi.Grants{HTTP: []abi.HTTPGrant{first.grant(), c.also}}), "POST", first.URL, "")
		if got.wantFault(t, abi.Denied, c.want); got.Status != http.StatusTemporaryRedirect {
			t.Errorf("the record hides that the first request was answered: %s", got.Reply.Head)
		}
	}
	second.wantUntouched(t)
}

func TestFailuresAreStableTokens(t *testing.T) {
	large := strings.Repeat("x", testReplyLimit+1)
	for _, c := range []struct {
		handler http.HandlerFunc
		want    string
	}{
		{say(large), "reply_too_large"},
		{encoded("gzip", packed(large)), "reply_too_large"},
		{encoded("gzip", []byte("this is not gzip")), "bad_encoding"},
		{encoded("br", []byte("x")), "bad_encoding"},
		{redirect(http.StatusFound, "/again"), "too_many_redirects"},
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "broken_reply"},
		{func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") }, "broken_reply"},
		{func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X", strings.Repeat("x", 2*maxReplyHeader))
		}, "broken_reply"},
		{func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusSwitchingProtocols) }, "broken_reply"},
	} {
		server := serve(t, c.handler)
		send(t, liveWith(granting(server)), "GET", server.URL, "").wantFault(t, abi.EffectFailed, c.want)
	}
	full := serve(t, encoded("gzip", packed(large[1:])))
	send(t, liveWith(granting(full)), "GET", full.URL, "").wantBody(t, large[1:])
}

func TestFailuresToConnect(t *testing.T) {
	untrusted, plain := serveTLS(t, describe), serve(t, describe)
	live := liveWith(granting(untrusted, plain))
	send(t, live, "GET", untrusted.URL, "").wantFault(t, abi.EffectFailed, "tls_failed")
	send(t, live, "GET", "https"+plain.URL[4:], "").wantFault(t, abi.EffectFailed, "tls_failed")
	plain.Close()
	send(t, live, "GET", plain.URL, "").wantFault(t, abi.EffectFailed, "connection_failed")

	live.network = &network{dial: func(*net.Dialer, context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}}
	}}
	send(t, live, "GET", plain.URL, "").wantFault(t, abi.EffectFailed, "name_not_found")
}

func TestATimeOutIsAReplyAndCancellingIsNot(t *testing.T) {
	for _, sendHead := range []bool{false, true} {
		slow := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if sendHead {
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		})
		live := liveWith(granting(slow))
		live.timeout = 50 * time.Millisecond
		send(t, live, "GET", slow.URL, "").wantFault(t, abi.EffectFailed, "timeout")
	}

	ctx, cancel := context.WithCancel(t.Context())
	stuck := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := liveWith(granting(stuck)).Perform(ctx, abi.EffectHTTP, message(t, abi.HTTPRequest{URL: stuck.URL}, "")); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}
