package effects

import (
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
)

// tunnelTo is a proxy that wants a password, and leads every name to one mock.
func tunnelTo(server *mock) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("me:word")) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
	}
}

// behind returns effects whose environment names a proxy for both schemes.
func behind(t *testing.T, proxyURL string, server *mock, grant abi.HTTPGrant) *Live {
	t.Setenv("HTTPS_PROXY", proxyURL)
	t.Setenv("HTTP_PROXY", proxyURL)
	t.Setenv("NO_PROXY", "exempt.example.com")
	live := liveWith(abi.Grants{HTTP: []abi.HTTPGrant{grant}}, server)
	live.network.proxies = sharedNetwork.proxies
	return live
}

func TestAProxyServesAHostThatIsGrantedByName(t *testing.T) {
	server := serveTLS(t, say("reached"))
	proxy := serve(t, tunnelTo(server))
	url, grant := server.as("example.com"), abi.HTTPGrant{Host: "example.com", Ports: []int{server.port()}}
	withPassword := strings.Replace(proxy.URL, "//", "//me:word@", 1)
	send(t, behind(t, withPassword, server, grant), "GET", url, "").wantBody(t, "reached")

	refused := send(t, behind(t, proxy.URL, server, grant), "GET", url, "")
	refused.wantFault(t, abi.EffectFailed, "proxy_failed")
	wantParts(t, Explain("llm", refused.Effect), "HTTPS_PROXY")

	proxy.Close()
	send(t, behind(t, withPassword, server, grant), "GET", url, "").wantFault(t, abi.EffectFailed, "proxy_failed")
}

func TestEverythingElseGoesDirect(t *testing.T) {
	server, plain, proxy := serveTLS(t, say("direct")), serve(t, say("direct")), serve(t, say("proxy"))
	ports := []int{server.port(), plain.port()}
	for host, url := range map[string]string{
		"*.example.com":      server.as("api.example.com"),
		"exempt.example.com": server.as("exempt.example.com"),
		"example.com":        plain.as("example.com"),
	} {
		// Only a direct connection finds that the name leads to loopback.
		live := behind(t, proxy.URL, server, abi.HTTPGrant{Host: host, Ports: ports})
		send(t, live, "GET", url, "").wantFault(t, abi.Denied, "special_address GET "+url)
	}
	listed := abi.HTTPGrant{Host: "example.com", Ports: ports, Addresses: []string{"127.0.0.1"}}
	send(t, behind(t, proxy.URL, server, listed), "GET", server.as("example.com"), "").wantBody(t, "direct")
	proxy.wantUntouched(t)
}
