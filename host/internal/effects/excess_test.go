package effects

import (
	"net/netip"
	"testing"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
)

// Nothing in this file touches the network.
func TestGrantsWithNoExcessReachNoFurther(t *testing.T) {
	grant := rapid.Custom(func(t *rapid.T) abi.HTTPGrant {
		return abi.HTTPGrant{
			Host:      rapid.SampledFrom([]string{"a.example", "A.example.", "b.a.example", "*.a.example", "*.example"}).Draw(t, "host"),
			Ports:     rapid.SliceOfN(rapid.SampledFrom([]int{80, 443}), 0, 2).Draw(t, "ports"),
			Methods:   rapid.SliceOfN(rapid.SampledFrom([]string{"GET", "POST"}), 0, 2).Draw(t, "methods"),
			Addresses: rapid.SliceOfN(rapid.SampledFrom([]string{"10.0.0.0/8", "10.1.0.0/16", "10.1.0.1"}), 0, 1).Draw(t, "addresses"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		asked := abi.Grants{HTTP: []abi.HTTPGrant{grant.Draw(t, "asked")}}
		allowed := abi.Grants{HTTP: rapid.SliceOfN(grant, 3, 12).Draw(t, "allowed")}
		further := false
		for _, host := range []string{"a.example", "b.a.example", "c.a.example", "d.example"} {
			for _, place := range []origin{{"http", host, 80}, {"http", host, 443}, {"https", host, 80}, {"https", host, 443}} {
				for _, method := range []string{"GET", "HEAD", "POST"} {
					wanted, _ := reachOf(asked, method, place)
					open, _ := reachOf(allowed, method, place)
					for _, text := range []string{"11.0.0.1", "10.0.0.1", "10.1.0.1", "10.1.0.2"} {
						address := netip.MustParseAddr(text)
						further = further || (wanted.allows(address) && !open.allows(address))
					}
				}
			}
		}
		if excess := Excess(asked, allowed); further != (excess != "") {
			t.Fatalf("it reaches further: %v; the excess is %q", further, excess)
		}
	})
}
