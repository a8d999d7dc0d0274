package effects

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
)

var httpGrants = list[abi.HTTPGrant]{
	name:     "http",
	field:    func(g *abi.Grants) *[]abi.HTTPGrant { return &g.HTTP },
	describe: describeHTTP,
	validate: func(grant abi.HTTPGrant, _ []abi.HTTPGrant, _ abi.Grants) error { return checkHTTP(grant) },
	meets:    meetsHTTP,
	beyond:   httpExcess,
}

func describeHTTP(grant abi.HTTPGrant) string {
	details := slices.Clone(grant.Methods)
	for _, port := range grant.Ports {
		details = append(details, "port "+strconv.Itoa(port))
	}
	details = append(details, grant.Addresses...)
	if len(details) == 0 {
		return "http " + grant.Host
	}
	return "http " + grant.Host + " (" + strings.Join(details, ", ") + ")"
}

// ParseHost returns a grant of all the usual methods for "host" or "host:port".
func ParseHost(text string) (abi.HTTPGrant, error) {
	grant := abi.HTTPGrant{
		Host:    strings.Trim(text, "[]"),
		Methods: []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"},
	}
	if host, port, err := net.SplitHostPort(text); err == nil {
		number, err := strconv.Atoi(port)
		if err != nil {
			return abi.HTTPGrant{}, hint.Wrap(fmt.Errorf("%q is not a host with an optional port", text),
				"leave out any scheme and path, as in api.example.com or 127.0.0.1:8080")
		}
		grant.Host, grant.Ports = host, []int{number}
	}
	if err := checkHTTP(grant); err != nil {
		return abi.HTTPGrant{}, err
	}
	return grant, nil
}

// GrantFor returns the least grant that lets a plugin POST to a URL.
func GrantFor(url string) (abi.HTTPGrant, error) {
	_, place, ok := parseURL(url)
	if !ok {
		// The URL is not repeated, since it may have been refused for holding a password.
		return abi.HTTPGrant{}, hint.Wrap(errors.New("the URL needs http:// or https://, a host, and no user name"),
			"write it as in https://api.example.com/v1 or http://localhost:8080")
	}
	return abi.HTTPGrant{Host: place.host, Ports: []int{place.port}, Methods: []string{http.MethodPost}}, nil
}

func checkHTTP(grant abi.HTTPGrant) error {
	domain, wildcard := strings.CutPrefix(grant.Host, "*.")
	if _, err := netip.ParseAddr(domain); canonicalHost(domain) == "" || (wildcard && err == nil) {
		return hint.Wrap(fmt.Errorf("%q is not a host that can be granted", grant.Host),
			"write an ASCII name, an address, or *. and a domain, with no scheme, port or path")
	}
	for _, port := range grant.Ports {
		if !validPort(port) {
			return hint.Wrap(fmt.Errorf("host %s: there is no port %d", grant.Host, port), "ports run from 1 to 65535")
		}
	}
	for _, method := range grant.Methods {
		if !validMethod(method) {
			return hint.Wrap(fmt.Errorf("host %s: method %q cannot be granted", grant.Host, method),
				"name each method in capitals, as in GET or POST; CONNECT and TRACE are never allowed")
		}
	}
	for _, address := range grant.Addresses {
		if _, err := parsePrefix(address); err != nil {
			return hint.Wrap(fmt.Errorf("host %s: %q is not an address or a prefix", grant.Host, address),
				"write it as in 10.1.2.3 or 10.1.0.0/16")
		}
	}
	return nil
}

func validMethod(method string) bool {
	return len(method) <= 32 && consistsOf(method, strings.ToUpper(lowerCase)+"-") &&
		method != http.MethodConnect && method != http.MethodTrace
}

// portsTo lists the ports of a host that some grant covers.
func portsTo(host string, grants []abi.HTTPGrant) (all []int) {
	for _, grant := range grants {
		for _, scheme := range schemes {
			if ports, _ := scopeOf(grant, origin{scheme: scheme}); coversHost(grant, host) {
				all = append(all, ports...)
			}
		}
	}
	return all
}

func coversHost(grant abi.HTTPGrant, host string) bool {
	if domain, wildcard := strings.CutPrefix(grant.Host, "*."); wildcard {
		return strings.HasSuffix(host, "."+canonicalHost(domain))
	}
	return host == canonicalHost(grant.Host)
}

// scopeOf returns a grant's ports and methods, with the defaults for a place.
func scopeOf(grant abi.HTTPGrant, place origin) (ports []int, methods []string) {
	ports, methods = grant.Ports, grant.Methods
	if len(ports) == 0 {
		ports = []int{place.defaultPort()}
	}
	if len(methods) == 0 {
		methods = []string{http.MethodGet, http.MethodHead}
	}
	return ports, methods
}

func covers(grant abi.HTTPGrant, method string, place origin) bool {
	ports, methods := scopeOf(grant, place)
	return coversHost(grant, place.host) && slices.Contains(ports, place.port) && slices.Contains(methods, method)
}

// reachOf returns the addresses open to a request, and whether any grant
// covers it.
func reachOf(grants abi.Grants, method string, place origin) (allowed reach, ok bool) {
	for _, grant := range grants.HTTP {
		if !covers(grant, method, place) {
			continue
		}
		ok = true
		allowed.exact = allowed.exact || place.host == canonicalHost(grant.Host)
		own := []string{place.host} // which parses only if it is an address
		if place.host == "localhost" {
			own = []string{"127.0.0.0/8", "::1"}
		}
		for _, text := range append(own, grant.Addresses...) {
			if prefix, err := parsePrefix(text); err == nil {
				allowed.named = append(allowed.named, prefix)
			}
		}
	}
	allowed.public = ok
	return allowed, ok
}

func meetsHTTP(grant, want abi.HTTPGrant) bool {
	_, wanted := scopeOf(want, origin{})
	_, granted := scopeOf(grant, origin{})
	return (want.Host == AnyHost || want.Host == grant.Host || coversHost(grant, canonicalHost(want.Host))) &&
		subset(wanted, granted) && subset(want.Ports, grant.Ports) && subset(want.Addresses, grant.Addresses)
}

func subset[T comparable](some, all []T) bool {
	return !slices.ContainsFunc(some, func(one T) bool { return !slices.Contains(all, one) })
}

// httpExcess tries each kind of request that a grant covers.
func httpExcess(grant abi.HTTPGrant, _, allowed abi.Grants) string {
	// A wildcard stays as it is, and so matches only one that is as wide.
	host := canonicalHost(grant.Host)
	if host == "" {
		host = "*." + canonicalHost(grant.Host[len("*."):])
	}
	for _, scheme := range schemes {
		place := origin{scheme: scheme, host: host}
		ports, methods := scopeOf(grant, place)
		for _, place.port = range ports {
			for _, method := range methods {
				open, covered := reachOf(allowed, method, place)
				if !covered {
					return fmt.Sprintf("%s requests to %s port %d", method, host, place.port)
				}
				for _, address := range grant.Addresses {
					prefix, _ := parsePrefix(address)
					if !slices.ContainsFunc(open.named, func(wider netip.Prefix) bool {
						return wider.Bits() <= prefix.Bits() && wider.Contains(prefix.Addr())
					}) {
						return fmt.Sprintf("%s at the address %s", host, address)
					}
				}
			}
		}
	}
	return ""
}
