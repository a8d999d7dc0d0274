package effects

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	digits    = "0123456789"
)

var schemes = []string{"https", "http"}

// origin is where a URL leads, in the form that grants are matched against.
type origin struct {
	scheme string
	host   string
	port   int
}

// parseURL accepts an absolute HTTP or HTTPS URL. One with a user name is
// refused, because "https://granted@other" misleads whoever reads the record.
func parseURL(text string) (*url.URL, origin, bool) {
	target, err := url.Parse(text)
	if err != nil || target.User != nil || !slices.Contains(schemes, target.Scheme) {
		return nil, origin{}, false
	}
	place := origin{scheme: target.Scheme, host: canonicalHost(target.Hostname())}
	place.port = place.defaultPort()
	if target.Port() != "" {
		place.port, _ = strconv.Atoi(target.Port())
	}
	return target, place, place.host != "" && validPort(place.port)
}

func (o origin) defaultPort() int {
	if o.scheme == "https" {
		return 443
	}
	return 80
}

func (o origin) authority() string { return net.JoinHostPort(o.host, strconv.Itoa(o.port)) }

func (o origin) String() string {
	return o.scheme + "://" + strings.TrimSuffix(o.authority(), ":"+strconv.Itoa(o.defaultPort()))
}

func validPort(port int) bool { return 0 < port && port < 1<<16 }

// canonicalHost returns the one spelling of an address or an ASCII name, or
// "" if host is neither.
func canonicalHost(host string) string {
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		return address.Unmap().String()
	}
	name := strings.TrimSuffix(host, ".")
	if len(name) > 253 || !consistsOf(name, lowerCase+strings.ToUpper(lowerCase)+digits+"-_.") {
		return ""
	}
	name = strings.ToLower(name)
	// Some resolvers read "2130706433" and "0x7f.1" as addresses.
	last := name[strings.LastIndexByte(name, '.')+1:]
	if strings.Contains("."+name+".", "..") || consistsOf(last, digits) || strings.HasPrefix(last, "0x") {
		return ""
	}
	return name
}

// consistsOf reports whether text is one or more of the given characters.
func consistsOf(text, alphabet string) bool {
	return text != "" && strings.Trim(text, alphabet) == ""
}
