package effects

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

const (
	maxRequestHead = 64 << 10
	maxHeaderName  = 128
)

// request is what a plugin asked for, or what a redirect made of it. Header
// and body keep their placeholders until the moment of sending.
type request struct {
	method string
	url    *url.URL
	origin origin
	header http.Header
	body   []byte
	// resend allows another attempt if the connection breaks.
	resend bool
}

// admit parses a plugin's request and applies every rule that needs neither
// the network nor the value of a secret.
func admit(grants abi.Grants, message abi.Message) (request, *abi.Fault) {
	var head abi.HTTPRequest
	if len(message.Head) > maxRequestHead || decodeHead(message.Head, &head) != nil {
		return request{}, denied(invalidRequest)
	}
	r := request{method: strings.ToUpper(cmp.Or(head.Method, http.MethodGet)), body: message.Body}
	var ok bool
	r.url, r.origin, ok = parseURL(head.URL)
	if !ok || !validMethod(r.method) {
		return request{}, denied(invalidRequest)
	}
	if _, ok := reachOf(grants, r.method, r.origin); !ok {
		return request{}, denied(ungrantedHTTP, r.method, r.origin.String())
	}
	var fault *abi.Fault
	if r.header, fault = admitHeaders(head.Headers); fault != nil {
		return request{}, fault
	}
	r.resend = r.header.Get(resendHeader) == "true"
	for _, name := range r.secretNames() {
		if !maySend(grants, name, recipient{r.origin.host, r.origin.port}) {
			return request{}, denied(ungrantedSecret, name, r.origin.String())
		}
	}
	return r, nil
}

func admitHeaders(given map[string]string) (http.Header, *abi.Fault) {
	header := http.Header{}
	for _, written := range slices.Sorted(maps.Keys(given)) {
		if len(written) > maxHeaderName || !consistsOf(written, lowerCase+strings.ToUpper(lowerCase)+digits+"!#$%&'*+-.^_`|~") {
			return nil, denied(invalidRequest)
		}
		name, value := strings.ToLower(written), given[written]
		// Many servers read an underscore in a name as a hyphen.
		switch strings.ReplaceAll(name, "_", "-") {
		case "accept-encoding", "connection", "content-length", "expect", "keep-alive":
			continue // HTTP libraries in plugins set these, but framing is the host's job
		case "host", "forwarded", "x-forwarded-host", "x-host", // would reach past the granted host,
			"x-http-method", "x-http-method-override", "x-method-override", // the granted methods,
			"proxy-authorization", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade": // or this exchange
			return nil, denied(refusedHeader, name)
		}
		if !validHeaderValue(value) {
			return nil, denied(refusedHeader, name)
		}
		header.Add(name, value)
	}
	if header.Get("User-Agent") == "" {
		header.Set("User-Agent", "spanseal")
	}
	return header, nil
}

func validHeaderValue(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return (r < ' ' && r != '\t') || r == 0x7f })
}

// secretNames lists the secrets that the request asks for, sorted.
func (r request) secretNames() []string {
	names := append(placeholders(r.url.RawQuery), placeholders(string(r.body))...)
	for _, values := range r.header {
		names = append(names, placeholders(strings.Join(values, " "))...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// redirected returns the request that follows a redirect to target.
func (r request) redirected(status int, target *url.URL, place origin) request {
	next := request{method: r.method, url: target, origin: place, header: r.header.Clone(), body: r.body}
	if (status == http.StatusSeeOther && r.method != http.MethodHead) || (status < http.StatusSeeOther && r.method == http.MethodPost) {
		next.method, next.body = http.MethodGet, nil
		next.header.Del("Content-Type")
	}
	if place != r.origin {
		maps.DeleteFunc(next.header, func(name string, values []string) bool {
			return name == "Authorization" || name == "Cookie" || len(placeholders(strings.Join(values, " "))) > 0
		})
	}
	return next
}

// outgoing returns the request as it goes on the wire, with secrets filled
// into its header and body.
func (r request) outgoing(ctx context.Context, keys *keyring) (*http.Request, *abi.Fault) {
	header, fault := keys.fillHeader(r.header)
	if fault != nil {
		return nil, fault
	}
	body, fault := keys.fill(string(r.body), bodyEscaper(r.header.Get("Content-Type")))
	if fault != nil {
		return nil, fault
	}
	target := *r.url
	target.RawQuery = strings.ReplaceAll(target.RawQuery, " ", "%20") // a space would end the request line
	out, err := http.NewRequestWithContext(ctx, r.method, target.String(), strings.NewReader(body))
	if err != nil {
		return nil, denied(invalidRequest)
	}
	header.Del(resendHeader)
	out.Header = header
	return out, nil
}
