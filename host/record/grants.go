package record

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// Capabilities names each of the grants, or of the requests for them, in a few words.
func Capabilities(grants abi.Grants) (names []string) {
	for _, grant := range grants.HTTP {
		name := "http " + grant.Host
		if more := slices.Concat(grant.Methods, portNames(grant.Ports), grant.Addresses); len(more) > 0 {
			name += " (" + strings.Join(more, ", ") + ")"
		}
		names = append(names, name)
	}
	for _, grant := range grants.Secrets {
		names = append(names, strings.TrimSuffix("secret "+grant.Name+" for "+grant.Host, " for "))
	}
	for _, grant := range grants.Folders {
		names = append(names, "folder "+grant.Mount)
	}
	if grants.Clock {
		names = append(names, "clock")
	}
	if grants.Wait {
		names = append(names, "wait")
	}
	return names
}

func portNames(ports []int) (names []string) {
	for _, port := range ports {
		names = append(names, "port "+strconv.Itoa(port))
	}
	return names
}
