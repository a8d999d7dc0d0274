package effects

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
)

var secretGrants = list[abi.SecretGrant]{
	name:     "secrets",
	field:    func(g *abi.Grants) *[]abi.SecretGrant { return &g.Secrets },
	describe: describeSecret,
	validate: checkSecret,
	meets:    meetsSecret,
	beyond:   secretExcess,
}

func describeSecret(grant abi.SecretGrant) string {
	if grant.Host == "" {
		return "secret " + grant.Name
	}
	return "secret " + grant.Name + " for " + grant.Host
}

func checkSecret(grant abi.SecretGrant, earlier []abi.SecretGrant, all abi.Grants) error {
	to := recipientOf(grant)
	switch {
	case slices.ContainsFunc(earlier, func(other abi.SecretGrant) bool { return other.Name == grant.Name }):
		return hint.Wrap(fmt.Errorf("secret %q is granted twice", grant.Name),
			"a secret goes to one host; give each host a secret of its own")
	case !validSecretName(grant.Name):
		return hint.Wrap(fmt.Errorf("%q is not the name of a secret", grant.Name),
			"use up to %d lower-case letters, digits and underscores, as in model_key", maxSecretName)
	case to.host == "":
		return hint.Wrap(fmt.Errorf("secret %s: %q is not a single host", grant.Name, grant.Host),
			"name the one host that may receive it, as in api.example.com or localhost:8443, with no wildcard or scheme")
	}
	unreachable := fmt.Errorf("secret %s goes to %s, which the plugin may not reach", grant.Name, grant.Host)
	switch ports := portsTo(to.host, all.HTTP); {
	case to.port != 0 && !slices.Contains(ports, to.port):
		return hint.Wrap(unreachable, "add {host: %q, ports: [%d]} to the plugin's http grants", to.host, to.port)
	case len(ports) == 0:
		return hint.Wrap(unreachable, "add %s to the plugin's http grants", to.host)
	}
	return nil
}

func meetsSecret(grant, want abi.SecretGrant) bool {
	if grant.Name != want.Name {
		return false
	}
	if want.Host == "" || want.Host == AnyHost {
		return true
	}
	wanted, granted := recipientOf(want), recipientOf(grant)
	return wanted.host == granted.host && (wanted.port == granted.port || wanted.port == 0 || granted.port == 0)
}

// secretExcess tries each port to which the asked grants would let a secret go.
func secretExcess(secret abi.SecretGrant, asked, allowed abi.Grants) string {
	to := recipientOf(secret)
	ports := portsTo(to.host, asked.HTTP)
	if to.port != 0 || len(ports) == 0 {
		ports = []int{to.port}
	}
	for _, port := range ports {
		if !maySend(allowed, secret.Name, recipient{to.host, port}) {
			return fmt.Sprintf("secret %s to be sent to %s", secret.Name, secret.Host)
		}
	}
	return ""
}

// recipient is where a secret may go.
type recipient struct {
	host string // "" if it is not a single host
	port int    // zero for any that is granted
}

// recipientOf reads a secret's "host" or "host:port".
func recipientOf(grant abi.SecretGrant) recipient {
	host, port, err := net.SplitHostPort(grant.Host)
	if err != nil {
		return recipient{host: canonicalHost(strings.Trim(grant.Host, "[]"))}
	}
	if number, _ := strconv.Atoi(port); validPort(number) {
		return recipient{canonicalHost(host), number}
	}
	return recipient{}
}

// maySend reports whether grants let a secret go to all of a recipient.
func maySend(grants abi.Grants, name string, to recipient) bool {
	return slices.ContainsFunc(grants.Secrets, func(grant abi.SecretGrant) bool {
		allowed := recipientOf(grant)
		return grant.Name == name && allowed.host == to.host && (allowed.port == 0 || allowed.port == to.port)
	})
}
