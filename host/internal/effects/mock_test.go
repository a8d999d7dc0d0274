package effects

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http/httpproxy"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/canonical"
)

// mock is a server on loopback that counts what reaches it.
type mock struct {
	*httptest.Server
	requests, connections atomic.Int32
}

func newMock(t *testing.T, start func(*httptest.Server), handler http.HandlerFunc) *mock {
	m := &mock{}
	m.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.requests.Add(1)
		handler(w, r)
	}))
	m.Config.ErrorLog = log.New(io.Discard, "", 0)
	m.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			m.connections.Add(1)
		}
	}
	start(m.Server)
	t.Cleanup(m.Close)
	return m
}

func serve(t *testing.T, handler http.HandlerFunc) *mock {
	return newMock(t, (*httptest.Server).Start, handler)
}

func serveTLS(t *testing.T, handler http.HandlerFunc) *mock {
	return newMock(t, (*httptest.Server).StartTLS, handler)
}

func say(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

func redirect(status int, target string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", target)
		w.WriteHeader(status)
	}
}

func (m *mock) port() int { return m.Listener.Addr().(*net.TCPAddr).Port }

// as returns the mock's URL under a name, which only loopbackNetwork resolves.
func (m *mock) as(name string) string { return strings.Replace(m.URL, "127.0.0.1", name, 1) }

func (m *mock) grant() abi.HTTPGrant {
	grant, _ := ParseHost("127.0.0.1:" + strconv.Itoa(m.port()))
	return grant
}

// loopbackNetwork leads every host to 127.0.0.1, so that no test, even one that
// fails, resolves a name or leaves the machine. It trusts the given mocks.
func loopbackNetwork(trusted ...*mock) *network {
	roots := x509.NewCertPool()
	for _, m := range trusted {
		roots.AddCert(m.Certificate())
	}
	return &network{
		tls:     &tls.Config{RootCAs: roots},
		proxies: func() *httpproxy.Config { return &httpproxy.Config{} },
		dial: func(dialer *net.Dialer, ctx context.Context, protocol, address string) (net.Conn, error) {
			_, port, _ := net.SplitHostPort(address)
			return dialer.DialContext(ctx, protocol, net.JoinHostPort("127.0.0.1", port))
		},
	}
}

const testReplyLimit = 4096

func liveWith(grants abi.Grants, trusted ...*mock) *Live {
	live := NewLive(grants, abi.Limits{Reply: testReplyLimit}, Secrets{})
	live.network = loopbackNetwork(trusted...)
	return live
}

func granting(mocks ...*mock) (grants abi.Grants) {
	for _, m := range mocks {
		grants.HTTP = append(grants.HTTP, m.grant())
	}
	return grants
}

func message(t testing.TB, head any, body string) abi.Message {
	t.Helper()
	encoded, err := canonical.Marshal(head)
	if err != nil {
		t.Fatal(err)
	}
	return abi.Message{Head: encoded, Body: []byte(body)}
}

// outcome is an effect with the head of its reply decoded.
type outcome struct {
	abi.Effect
	abi.HTTPReply
}

// perform also holds every effect to what verification will ask of it.
func perform(t *testing.T, live *Live, kind abi.EffectKind, request abi.Message) abi.Effect {
	t.Helper()
	reply, err := live.Perform(t.Context(), kind, request)
	if err != nil {
		t.Fatal(err)
	}
	effect := abi.Effect{Kind: kind, Request: request, Reply: reply}
	if !Permitted(live.grants, effect) {
		t.Errorf("a live effect is not permitted: %s gave %s, %v", request.Head, reply.Head, reply.Fault)
	}
	if text := Explain("demo", effect); strings.Contains(text, "had an effect that failed") {
		t.Errorf("a fault has no explanation: %s", text)
	}
	return effect
}

// send takes headers as pairs of a name and a value.
func send(t *testing.T, live *Live, method, url, body string, headers ...string) (o outcome) {
	t.Helper()
	head := abi.HTTPRequest{Method: method, URL: url, Headers: map[string]string{}}
	for i := 0; i < len(headers); i += 2 {
		head.Headers[headers[i]] = headers[i+1]
	}
	o.Effect = perform(t, live, abi.EffectHTTP, message(t, head, body))
	if o.Reply.Head != nil {
		if err := decodeHead(o.Reply.Head, &o.HTTPReply); err != nil {
			t.Fatal(err)
		}
	}
	return o
}

func (o outcome) wantBody(t *testing.T, want string) {
	t.Helper()
	if o.Reply.Fault != nil || string(o.Reply.Body) != want {
		t.Errorf("%s\ngave %q, fault %v\nwant %q", o.Request.Head, o.Reply.Body, o.Reply.Fault, want)
	}
}

func (o outcome) wantFault(t *testing.T, code abi.Code, detail string) {
	t.Helper()
	if want := (abi.Fault{Code: code, Detail: detail}); o.Reply.Fault == nil || *o.Reply.Fault != want || o.Reply.Body != nil {
		t.Errorf("%s\ngave %q, fault %v\nwant %v", o.Request.Head, o.Reply.Body, o.Reply.Fault, want)
	}
}

func (m *mock) wantUntouched(t *testing.T) {
	t.Helper()
	if n := m.connections.Load(); n != 0 {
		t.Errorf("the mock saw %d connections", n)
	}
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %s", part, text)
		}
	}
}
