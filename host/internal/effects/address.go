package effects

import (
	"net/netip"
	"slices"
	"sync"
)

// specialPrefixes holds the IANA special-purpose blocks that do not lead to
// the public internet. IPv6 outside 2000::/3 is special as a whole.
var specialPrefixes = sync.OnceValue(func() (prefixes []netip.Prefix) {
	for _, prefix := range []string{
		"0.0.0.0/8",                                     // this network
		"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", // private
		"100.64.0.0/10",                                     // carrier-grade NAT
		"127.0.0.0/8",                                       // loopback
		"168.63.129.16/32",                                  // Azure's platform services, in public space
		"169.254.0.0/16",                                    // link-local, with cloud metadata
		"192.0.0.0/24",                                      // protocol assignments
		"192.88.99.0/24",                                    // 6to4 relays
		"198.18.0.0/15",                                     // benchmarking
		"224.0.0.0/3",                                       // multicast, reserved and broadcast
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", // documentation
		"::/3", "4000::/2", "8000::/1", // not global unicast
		"2001::/23",                  // protocol assignments, with Teredo
		"2002::/16",                  // 6to4, which embeds any IPv4 address
		"2001:db8::/32", "3fff::/20", // documentation
	} {
		prefixes = append(prefixes, netip.MustParsePrefix(prefix))
	}
	return prefixes
})

// public reports whether an address may be reached without being named.
func public(address netip.Addr) bool {
	// On a network with NAT64, this prefix is how all of IPv4 is reached.
	if octets := address.As16(); [12]byte(octets[:]) == [12]byte{1: 0x64, 2: 0xff, 3: 0x9b} {
		address = netip.AddrFrom4([4]byte(octets[12:]))
	}
	return address.IsValid() && !within(specialPrefixes(), address)
}

func within(prefixes []netip.Prefix, address netip.Addr) bool {
	address = address.Unmap().WithZone("") // a prefix contains neither form
	return slices.ContainsFunc(prefixes, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

// parsePrefix reads a prefix, or an address as the prefix of itself alone.
func parsePrefix(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		address = address.Unmap()
		return address.Prefix(address.BitLen())
	}
	return netip.ParsePrefix(text)
}

// reach says which addresses a request may be sent to.
type reach struct {
	named  []netip.Prefix
	public bool
	// exact is set if a grant spells out the host, rather than match it by a wildcard.
	exact bool
}

func (r reach) allows(address netip.Addr) bool {
	return within(r.named, address) || (r.public && public(address))
}
