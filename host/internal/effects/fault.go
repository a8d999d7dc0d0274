package effects

import (
	"compress/flate"
	"compress/gzip"
	"crypto/tls"
	"errors"
	"net"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// A fault's detail is one of these tokens, then what was asked for, separated
// by spaces. Details enter a run's id, so they never change.
const (
	// With [abi.Denied]. The name of an effect's kind also serves as a token.
	ungrantedHTTP    = "http"              // method, origin
	ungrantedAddress = "special_address"   // method, origin
	ungrantedSecret  = "secret"            // name, origin
	secretInClear    = "secret_in_clear"   // name, origin
	secretRedirected = "secret_redirected" // name
	refusedHeader    = "header"            // name
	invalidRequest   = "invalid_request"
	invalidRedirect  = "invalid_redirect"

	// With [abi.EffectFailed].
	secretUnset      = "secret_unset"    // name
	secretUnusable   = "secret_unusable" // name
	nameNotFound     = "name_not_found"
	connectionFailed = "connection_failed"
	proxyFailed      = "proxy_failed"
	tlsFailed        = "tls_failed"
	timedOut         = "timeout"
	brokenReply      = "broken_reply"
	badEncoding      = "bad_encoding"
	replyTooLarge    = "reply_too_large"
	tooManyRedirects = "too_many_redirects"
	waitTooLong      = "wait_too_long"
)

func denied(words ...string) *abi.Fault {
	return &abi.Fault{Code: abi.Denied, Detail: strings.Join(words, " ")}
}

func failed(words ...string) *abi.Fault {
	return &abi.Fault{Code: abi.EffectFailed, Detail: strings.Join(words, " ")}
}

// cause reduces an error to a token, because its text varies with the machine
// and may hold an address or a secret.
func cause(err error) string {
	operation, _ := errors.AsType[*net.OpError](err)
	slow, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, errProxyRefused), operation != nil && operation.Op == "proxyconnect":
		return proxyFailed
	case is[*net.DNSError](err):
		return nameNotFound
	case slow != nil && slow.Timeout():
		return timedOut
	case operation != nil && operation.Op == "dial":
		return connectionFailed
	case is[*tls.CertificateVerificationError](err), is[tls.RecordHeaderError](err),
		operation != nil && operation.Op == "remote error": // how crypto/tls reports an alert
		return tlsFailed
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum), is[flate.CorruptInputError](err):
		return badEncoding
	}
	return brokenReply
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
