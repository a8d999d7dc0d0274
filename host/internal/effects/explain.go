package effects

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
)

// Explain words the fault of an effect for a person, on one line: what the
// plugin tried, and what to change. It returns "" if there was no fault.
func Explain(plugin string, effect abi.Effect) string {
	fault := effect.Reply.Fault
	if fault == nil {
		return ""
	}
	token, subject, _ := strings.Cut(fault.Detail, " ")
	subject, target, _ := strings.Cut(subject, " ")
	var asked abi.HTTPRequest
	var answered abi.HTTPReply
	// A head that is absent or damaged only makes the message vaguer.
	_, _ = decodeHead(effect.Request.Head, &asked), decodeHead(effect.Reply.Head, &answered)
	if target == "" {
		target = asked.URL
		if n := len(answered.Redirects); n > 0 {
			target = answered.Redirects[n-1]
		}
	}
	e := explanation{plugin: plugin, subject: subject, server: "the server", redirected: answered.Status != 0}
	if _, place, ok := parseURL(target); ok {
		e.place, e.server = place, place.String()
	}
	text := e.failure(token)
	if fault.Code == abi.Denied {
		text = e.denial(token)
	}
	if text == "" {
		text = fmt.Sprintf("had an effect that failed (%s: %.200s)", fault.Code, fault.Detail)
	}
	// The record may come from a stranger, and the message goes to a terminal.
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, "plugin "+plugin+" "+text)
}

type explanation struct {
	plugin string
	// subject is the method, secret or header that the fault names.
	subject    string
	place      origin
	server     string
	redirected bool
}

func (e explanation) denial(token string) string {
	switch token {
	case ungrantedHTTP:
		if e.redirected {
			return fmt.Sprintf("was redirected to %s, where it may not %s; %s", e.server, e.subject, e.add(e.httpGrant("")))
		}
		return fmt.Sprintf("may not %s %s; %s", e.subject, e.server, e.add(e.httpGrant("")))
	case ungrantedAddress:
		return fmt.Sprintf("may not reach %s, which resolves to a private or special address; %s",
			e.server, e.add(e.httpGrant(", addresses: [ITS ADDRESS]")))
	case ungrantedSecret:
		return fmt.Sprintf("may not send the secret %s to %s; %s",
			e.subject, e.server, e.add(fmt.Sprintf("secrets: [{name: %s, host: %q}]", e.subject, e.place.authority())))
	case secretInClear:
		return fmt.Sprintf("may not send the secret %s to %s unencrypted; use https, or list the server's address under "+
			"addresses in its http grant in spanseal.yaml, or unset %s if the server needs no key", e.subject, e.server, e.variable())
	case secretRedirected:
		return fmt.Sprintf("was redirected by %s to another origin, which would have received the secret %s; "+
			"configure the final URL instead", e.server, e.subject)
	case refusedHeader:
		return fmt.Sprintf("may not send its %s header to %s: the host reserves the name, or the value has a control character", e.subject, e.server)
	case invalidRequest:
		return "made a malformed request; it needs an http or https URL with no user name, a valid method and valid header names"
	case invalidRedirect:
		return fmt.Sprintf("was redirected by %s to something other than a plain http or https URL", e.server)
	}
	if c := capabilityFor(abi.EffectKind(token)); c != nil {
		if t, ok := c.grant.(toggle); ok {
			return "may not " + t.action + "; " + e.add(t.name+": true")
		}
	}
	return ""
}

func (e explanation) failure(token string) string {
	noReply := "got no usable reply from " + e.server + ": "
	switch token {
	case secretUnset:
		return fmt.Sprintf("needs the secret %s for %s; set %s", e.subject, e.server, e.variable())
	case secretUnusable:
		return fmt.Sprintf("cannot use the secret %s; check that its file can be read, or %s, and that it is one line of UTF-8", e.subject, e.variable())
	case nameNotFound:
		return noReply + "the name did not resolve; check its spelling and the network"
	case connectionFailed:
		return noReply + "the connection was refused or had no route; check that the server is running on that port"
	case proxyFailed:
		return noReply + "the proxy could not be reached, or refused; check HTTPS_PROXY and its password, or list the host in NO_PROXY"
	case tlsFailed:
		return noReply + "TLS failed; check that it speaks https and that this machine trusts its certificate"
	case timedOut:
		return noReply + "it took too long"
	case brokenReply:
		return noReply + "the connection broke, or the reply was not HTTP"
	case badEncoding:
		return noReply + "the body is damaged, or compressed with something other than gzip"
	case replyTooLarge:
		return noReply + fmt.Sprintf("it is too large; raise plugins.%s.limits.reply in spanseal.yaml", e.plugin)
	case tooManyRedirects:
		return noReply + fmt.Sprintf("it redirected more than %d times", maxRedirects)
	case waitTooLong:
		return fmt.Sprintf("asked to wait longer than the limit of %.0f seconds", maxWait.Seconds())
	}
	return ""
}

func (e explanation) variable() string { return secretPrefix + strings.ToUpper(e.subject) }

func (e explanation) add(grant string) string {
	return fmt.Sprintf("to allow it, add `%s` under plugins.%s.grants in spanseal.yaml", grant, e.plugin)
}

// httpGrant writes the least grant that covers the request, in YAML.
func (e explanation) httpGrant(more string) string {
	grant := "host: " + strconv.Quote(e.place.host)
	if e.place.port != e.place.defaultPort() {
		grant += fmt.Sprintf(", ports: [%d]", e.place.port)
	}
	if e.subject != http.MethodGet && e.subject != http.MethodHead {
		grant += ", methods: [" + e.subject + "]"
	}
	return "http: [{" + grant + more + "}]"
}
