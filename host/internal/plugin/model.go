package plugin

import (
	"fmt"
	"net"
	"strconv"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/effects"
)

// ModelGrants returns what the llm plugin needs to use the model at a URL.
func ModelGrants(url string) (abi.Grants, error) {
	grant, err := effects.GrantFor(url)
	if err != nil {
		return abi.Grants{}, fmt.Errorf("the model's URL: %w", err)
	}
	key := abi.SecretGrant{Name: "model_key", Host: net.JoinHostPort(grant.Host, strconv.Itoa(grant.Ports[0]))}
	return abi.Grants{HTTP: []abi.HTTPGrant{grant}, Secrets: []abi.SecretGrant{key}, Wait: true}, nil
}
