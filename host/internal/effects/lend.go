package effects

import (
	"fmt"
	"strings"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// Lender hands secrets to a program outside the sandbox, and takes them out of
// what that program says. Once all is filled in, it is safe for concurrent use.
type Lender struct{ keys *keyring }

// Lend reads the secrets as they are now.
func (s Secrets) Lend() Lender { return Lender{s.load()} }

// NamesSecret reports whether text holds the placeholder of a secret.
func NamesSecret(text string) bool { return len(placeholders(text)) > 0 }

// Fill replaces each placeholder in text by its secret.
func (l Lender) Fill(text string) (string, error) {
	for _, name := range placeholders(text) {
		if l.keys.unset(name) {
			variable := secretPrefix + strings.ToUpper(name)
			return "", hint.Wrap(fmt.Errorf("the secret %q is not set", name), "set %s", variable)
		}
	}
	filled, fault := l.keys.fill(text, verbatim)
	if fault != nil {
		return "", fmt.Errorf("a secret cannot be filled in: %s", fault.Detail)
	}
	return filled, nil
}

// Scrub replaces every secret in text by a mark.
func (l Lender) Scrub(text string) string {
	clean, _ := scrub(text, l.keys.needles())
	return clean
}
