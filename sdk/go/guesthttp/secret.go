package guesthttp

import (
	"net/url"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// plainPairs maps each pair of a parameter and a placeholder, as [url.Values] encodes
// it, to the spelling that the host fills in.
var plainPairs = map[string]string{}

// Secret returns [abi.SecretPlaceholder] for a secret that goes in a parameter of
// a query or a form. [url.Values] encodes the placeholder, which hides it from the
// host, so [Transport] decodes it again. It does so in that parameter alone, or
// a user's text in another could ask for the secret.
func Secret(name, parameter string) string {
	placeholder, key := abi.SecretPlaceholder(name), url.QueryEscape(parameter)+"="
	plainPairs[key+url.QueryEscape(placeholder)] = key + placeholder
	return placeholder
}

func withPlaceholders(query string) string {
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		if plain, found := plainPairs[pair]; found {
			pairs[i] = plain
		}
	}
	return strings.Join(pairs, "&")
}
