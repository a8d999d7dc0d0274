package effects

import (
	"net/http"

	"github.com/spanseal/spanseal/abi"
)

// Permitted reports whether a recorded effect stayed within grants: either it
// was denied before anything happened, or they cover the request, its secrets
// and every redirect that was followed. Addresses are not recorded, so it
// cannot tell what a name resolved to.
func Permitted(grants abi.Grants, effect abi.Effect) bool {
	reply := effect.Reply
	if reply.Fault != nil && reply.Fault.Code == abi.Denied && len(reply.Head) == 0 && len(reply.Body) == 0 {
		return true
	}
	switch effect.Kind {
	case abi.EffectClock:
		return grants.Clock
	case abi.EffectWait:
		return grants.Wait
	case abi.EffectHTTP:
		first, fault := admit(grants, effect.Request)
		return fault == nil && redirectsPermitted(grants, first.method, reply)
	}
	return false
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
