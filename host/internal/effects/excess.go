package effects

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// Excess names something that asked lets a plugin do and allowed does not, or
// returns "". Both must have passed [CheckGrants]. Folders are left aside: they
// are snapshots, which give no way out.
func Excess(asked, allowed abi.Grants) string {
	for _, grant := range asked.HTTP {
		if excess := httpExcess(grant, allowed.HTTP); excess != "" {
			return excess
		}
	}
	for _, secret := range asked.Secrets {
		to := recipientOf(secret)
		ports := portsTo(to.host, asked.HTTP)
		if to.port != 0 || len(ports) == 0 {
			ports = []int{to.port}
		}
		for _, to.port = range ports {
			if !maySend(allowed, secret.Name, to) {
				return fmt.Sprintf("secret %s to be sent to %s", secret.Name, secret.Host)
			}
		}
	}
	switch {
	case asked.Clock && !allowed.Clock:
		return "the real clock"
	case asked.Wait && !allowed.Wait:
		return "real waiting"
	}
	return ""
}

// httpExcess tries each kind of request that a grant covers.
func httpExcess(grant abi.HTTPGrant, allowed []abi.HTTPGrant) string {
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
				open, covered := reachOf(abi.Grants{HTTP: allowed}, method, place)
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
