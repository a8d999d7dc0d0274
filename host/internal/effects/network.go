package effects

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"syscall"
	"time"
)

const (
	maxConnect     = 30 * time.Second
	maxReplyHeader = 64 << 10
)

var errUngrantedAddress = errors.New("the address is not granted")

var sharedNetwork = network{dial: (*net.Dialer).DialContext}

// network keeps connections open between calls. Each reach has a pool of its
// own, or a request could borrow a connection that it would not be allowed to
// dial.
type network struct {
	dial       func(dialer *net.Dialer, ctx context.Context, protocol, address string) (net.Conn, error)
	tls        *tls.Config
	transports sync.Map
}

func (n *network) transport(allowed reach) http.RoundTripper {
	key := fmt.Sprint(allowed.named, allowed.public)
	transport, ok := n.transports.Load(key)
	if !ok {
		transport, _ = n.transports.LoadOrStore(key, n.newTransport(allowed))
	}
	return transport.(http.RoundTripper)
}

// newTransport sets no proxy, which would dial addresses unseen.
func (n *network) newTransport(allowed reach) *http.Transport {
	dialer := &net.Dialer{
		Timeout: maxConnect,
		// Control sees the very address to be connected, so a name cannot
		// resolve to one address for the check and another for the request.
		Control: func(_, address string, _ syscall.RawConn) error {
			if peer, err := netip.ParseAddrPort(address); err != nil || !allowed.allows(peer.Addr()) {
				return errUngrantedAddress
			}
			return nil
		},
	}
	return &http.Transport{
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
