package effects

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	maxConnect     = 30 * time.Second
	maxReplyHeader = 64 << 10
)

var (
	errUngrantedAddress = errors.New("the address is not granted")
	errProxyRefused     = errors.New("the proxy refused")
)

var sharedNetwork = network{dial: (*net.Dialer).DialContext, proxies: httpproxy.FromEnvironment}

// network keeps connections open between calls. Each reach has a pool of its
// own, or a request could borrow a connection that it would not be allowed to
// dial.
type network struct {
	dial       func(dialer *net.Dialer, ctx context.Context, protocol, address string) (net.Conn, error)
	proxies    func() *httpproxy.Config
	tls        *tls.Config
	transports sync.Map
}

func (n *network) transport(allowed reach, target *url.URL) http.RoundTripper {
	proxy := n.proxyFor(allowed, target)
	key := fmt.Sprint(allowed.named, allowed.public, proxy)
	transport, ok := n.transports.Load(key)
	if !ok {
		transport, _ = n.transports.LoadOrStore(key, n.newTransport(allowed, proxy))
	}
	return transport.(http.RoundTripper)
}

// proxyFor returns the operator's proxy, or nil to connect directly. A proxy
// dials addresses unseen, so it serves only a name that a grant spells out and
// ties to no address. It would read the secrets in plain HTTP, so it gets none.
func (n *network) proxyFor(allowed reach, target *url.URL) *url.URL {
	if target.Scheme != "https" || !allowed.exact || len(allowed.named) > 0 {
		return nil
	}
	proxy, _ := n.proxies().ProxyFunc()(target) // it fails only for plain HTTP
	return proxy
}

func (n *network) newTransport(allowed reach, proxy *url.URL) *http.Transport {
	dialer := &net.Dialer{Timeout: maxConnect}
	if proxy == nil {
		// Control sees the very address to be connected, so a name cannot
		// resolve to one address for the check and another for the request.
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			if peer, err := netip.ParseAddrPort(address); err != nil || !allowed.allows(peer.Addr()) {
				return errUngrantedAddress
			}
			return nil
		}
	}
	return &http.Transport{
		Proxy: http.ProxyURL(proxy),
		OnProxyConnectResponse: func(_ context.Context, _ *url.URL, _ *http.Request, reply *http.Response) error {
			if reply.StatusCode != http.StatusOK {
				return errProxyRefused
			}
			return nil
		},
		DialContext: func(ctx context.Context, protocol, address string) (net.Conn, error) {
			return n.dial(dialer, ctx, protocol, address)
		},
		TLSClientConfig:        n.tls.Clone(),
		TLSHandshakeTimeout:    maxConnect,
		ForceAttemptHTTP2:      true,
		MaxResponseHeaderBytes: maxReplyHeader,
		MaxIdleConns:           256,
		MaxIdleConnsPerHost:    64,
		IdleConnTimeout:        time.Minute,
	}
}
