package effects

import (
	"net/http"

	"github.com/spanseal/spanseal/abi"
)

// permitsHTTP reports whether grants cover a request, its secrets and every
// redirect that was followed. Addresses are not recorded, so it cannot tell what
// a name resolved to.
func permitsHTTP(grants abi.Grants, effect abi.Effect) bool {
	first, fault := admit(grants, effect.Request)
	return fault == nil && redirectsPermitted(grants, first.method, effect.Reply)
}

func redirectsPermitted(grants abi.Grants, method string, reply abi.Message) bool {
	if len(reply.Head) == 0 {
		return reply.Fault != nil
	}
	var head abi.HTTPReply
	if decodeHead(reply.Head, &head) != nil || len(head.Redirects) > maxRedirects {
		return false
	}
	for _, target := range head.Redirects {
		_, place, ok := parseURL(target)
		if !ok {
			return false
		}
		if _, ok := reachOf(grants, method, place); ok {
			continue
		}
		// The redirect may have turned the request into a GET, which it then stays.
		if _, ok := reachOf(grants, http.MethodGet, place); !ok || method == http.MethodHead {
			return false
		}
		method = http.MethodGet
	}
	return true
}
