package effects

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spanseal/spanseal/abi"
)

const (
	maxRedirects = 10

	// resendHeader is how a plugin says that a request does no harm if it arrives
	// twice, and resentHeader how the record says that it may have. Neither is
	// on the wire.
	resendHeader = "spanseal-resend"
	resentHeader = "spanseal-resent"
	maxResends   = 2
	resendPause  = 250 * time.Millisecond
)

func performHTTP(ctx context.Context, l *Live, request abi.Message) (any, []byte, *abi.Fault) {
	head, body, fault := l.exchange(ctx, request)
	if head.Status == 0 { // nothing was answered
		return nil, body, fault
	}
	return head, body, fault
}

// exchange gets the reply to a plugin's request. A fault ends the plugin's call,
// so it is for the host to try again when a connection breaks.
func (l *Live) exchange(ctx context.Context, message abi.Message) (head abi.HTTPReply, body []byte, fault *abi.Fault) {
	asked, fault := admit(l.grants, message)
	if fault != nil {
		return head, nil, fault
	}
	ctx, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	for resent := 0; ; resent++ {
		head, body, fault = l.attempt(ctx, asked)
		if fault == nil && resent > 0 {
			head.Headers[resentHeader] = strconv.Itoa(resent)
		}
		if fault == nil || fault.Detail != brokenReply || !asked.resend || resent == maxResends {
			return head, body, fault
		}
		select {
		case <-time.After(resendPause << resent):
		case <-ctx.Done():
			return head, body, fault
		}
	}
}

// attempt sends a request and follows its redirects. After a fault, the head
// still says what was answered up to then.
func (l *Live) attempt(ctx context.Context, current request) (head abi.HTTPReply, body []byte, fault *abi.Fault) {
	keys := l.secrets.load()
	current.url = new(*current.url) // the next attempt needs its placeholders
	// The query is filled once, here: that of a redirect is the server's text.
	if current.url.RawQuery, fault = keys.fill(current.url.RawQuery, url.QueryEscape); fault != nil {
		return head, nil, fault
	}
	for {
		response, fault := l.send(ctx, current, keys)
		if fault != nil {
			return head, nil, fault
		}
		head.Status = response.StatusCode
		if !isRedirect(response) {
			head.Headers, body, fault = l.receive(response, keys)
			return head, body, fault
		}
		response.Body.Close()
		if len(head.Redirects) == maxRedirects {
			return head, nil, failed(tooManyRedirects)
		}
		if current, fault = l.follow(current, response, keys); fault != nil {
			return head, nil, fault
		}
		head.Redirects = append(head.Redirects, keys.scrubURL(current.url))
	}
}

func (l *Live) send(ctx context.Context, r request, keys *keyring) (*http.Response, *abi.Fault) {
	out, fault := r.outgoing(ctx, keys)
	if fault != nil {
		return nil, fault
	}
	allowed, _ := reachOf(l.grants, r.method, r.origin)
	refusal := denied(ungrantedAddress, r.method, r.origin.String())
	if len(keys.sent) > 0 && r.origin.scheme == "http" && !keys.left {
		allowed.public, refusal = false, denied(secretInClear, keys.sent[0], r.origin.String())
		if len(allowed.named) == 0 {
			return nil, refusal
		}
	}
	response, err := l.network.transport(allowed, out.URL).RoundTrip(out)
	if errors.Is(err, errUngrantedAddress) {
		return nil, refusal
	}
	if err != nil {
		return nil, failed(cause(err))
	}
	return response, nil
}

func isRedirect(response *http.Response) bool {
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return response.Header.Get("Location") != ""
	}
	return false
}

// follow returns the request that a redirect asks for, if it is allowed.
func (l *Live) follow(from request, response *http.Response, keys *keyring) (request, *abi.Fault) {
	location, err := from.url.Parse(response.Header.Get("Location"))
	if err != nil {
		return request{}, denied(invalidRedirect)
	}
	location.Fragment = ""
	target, place, ok := parseURL(location.String())
	if !ok {
		return request{}, denied(invalidRedirect)
	}
	next := from.redirected(response.StatusCode, target, place)
	if place != from.origin {
		if carried := append(keys.echoed(target.String()), placeholders(string(next.body))...); len(carried) > 0 {
			return request{}, denied(secretRedirected, carried[0])
		}
		keys.left = true
	}
	if _, ok := reachOf(l.grants, next.method, place); !ok {
		return request{}, denied(ungrantedHTTP, next.method, place.String())
	}
	return next, nil
}

// receive reads a final reply, and makes it fit for a plugin and a record.
func (l *Live) receive(response *http.Response, keys *keyring) (map[string]string, []byte, *abi.Fault) {
	defer response.Body.Close()
	status := response.StatusCode
	if len(keys.omitted) > 0 && !keys.left && (status == http.StatusUnauthorized || status == http.StatusForbidden) {
		return nil, nil, failed(secretUnset, keys.omitted[0])
	}
	if status < http.StatusOK { // after 101 the body is the bare connection, which no deadline governs
		return nil, nil, failed(brokenReply)
	}
	// The transport inflates gzip as it is read, so the limit bounds that too.
	body, err := io.ReadAll(io.LimitReader(response.Body, l.maxReply+1))
	if err != nil {
		return nil, nil, failed(cause(err))
	}
	if int64(len(body)) > l.maxReply {
		return nil, nil, failed(replyTooLarge)
	}
	// No other coding was offered, and a secret inside one could not be seen.
	if coding := strings.Join(response.Header.Values("Content-Encoding"), ","); len(body) > 0 && coding != "" && !strings.EqualFold(coding, "identity") {
		return nil, nil, failed(badEncoding)
	}
	body, ok := keys.scrubBody(body, l.maxReply)
	if !ok {
		return nil, nil, failed(replyTooLarge)
	}
	headers := map[string]string{}
	for name, values := range response.Header {
		name = strings.ToLower(name)
		if name != "set-cookie" && name != "set-cookie2" && name != resentHeader && len(keys.echoed(name)) == 0 {
			headers[strings.ToValidUTF8(name, "\uFFFD")] = keys.scrubText(strings.Join(values, ","))
		}
	}
	if _, ok := headers["content-length"]; ok && len(body) > 0 {
		headers["content-length"] = strconv.Itoa(len(body))
	}
	return headers, body, nil
}
