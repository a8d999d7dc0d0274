package effects

import (
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// AnyHost is how a request for grants leaves the choice of hosts to the operator.
const AnyHost = "*"

// Lacking returns the part of a plugin's request that its grants do not meet.
func Lacking(wants, grants abi.Grants) abi.Grants {
	lacking := abi.Grants{Clock: wants.Clock && !grants.Clock, Wait: wants.Wait && !grants.Wait}
	for _, want := range wants.HTTP {
		if !slices.ContainsFunc(grants.HTTP, func(grant abi.HTTPGrant) bool { return meets(grant, want) }) {
			lacking.HTTP = append(lacking.HTTP, want)
		}
	}
	for _, want := range wants.Secrets {
		if !slices.ContainsFunc(grants.Secrets, func(grant abi.SecretGrant) bool {
			wanted, granted := recipientOf(want), recipientOf(grant)
			return grant.Name == want.Name && (want.Host == "" || want.Host == AnyHost ||
				wanted.host == granted.host && (wanted.port == granted.port || min(wanted.port, granted.port) == 0))
		}) {
			lacking.Secrets = append(lacking.Secrets, want)
		}
	}
	for _, want := range wants.Folders {
		if !slices.ContainsFunc(grants.Folders, func(grant abi.FolderGrant) bool { return grant.Mount == want.Mount }) {
			lacking.Folders = append(lacking.Folders, want)
		}
	}
	return lacking
}

func meets(grant, want abi.HTTPGrant) bool {
	_, wanted := scopeOf(want, origin{})
	_, granted := scopeOf(grant, origin{})
	return (want.Host == AnyHost || want.Host == grant.Host || coversHost(grant, canonicalHost(want.Host))) &&
		subset(wanted, granted) && subset(want.Ports, grant.Ports) && subset(want.Addresses, grant.Addresses)
}

func subset[T comparable](some, all []T) bool {
	return !slices.ContainsFunc(some, func(one T) bool { return !slices.Contains(all, one) })
}
