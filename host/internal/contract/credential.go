package contract

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/spanseal/spanseal/host/internal/hint"
)

var (
	wordBreak = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([a-z0-9])([A-Z])|[^A-Za-z0-9]+`) })
	// credential goes by whole words, so that max_tokens, author and
	// keywords pass.
	credential = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:secrets?|passwords?|passwd|passphrase|credentials?|token|` +
			`(?:api|access|private|secret|auth)_?keys?|connection_?string|` +
			`_(?:key|pass|pwd|pat|auth|authorization|bearer|cookie|jwt|dsn))[0-9]*_`)
	})
)

// RefuseCredential returns an error if a config key looks as if its value were
// a credential, or the value is a URL with a password. Config is stored in every
// run, for anyone who audits it to read.
func RefuseCredential(key, value string) error {
	words := "_" + strings.ToLower(wordBreak().ReplaceAllString(key, "${1}_${2}")) + "_"
	if !credential().MatchString(words) && !hasPassword(value) {
		return nil
	}
	return hint.Wrap(fmt.Errorf("the config key %.80q looks like a credential, and config is stored in every run", key),
		`grant a secret instead; if the value is not confidential, list the key under the plugin's "public" in spanseal.yaml`)
}

func hasPassword(value string) bool {
	address, err := url.Parse(value)
	if err != nil {
		return false
	}
	_, has := address.User.Password()
	return has
}

// RefuseCredentials is [RefuseCredential] for each setting whose key is not public.
func RefuseCredentials(settings map[string]string, public []string) error {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if err := RefuseCredential(key, settings[key]); err != nil && !slices.Contains(public, key) {
			return err
		}
	}
	return nil
}

// CheckVariables is [RefuseCredentials] for those of a command, among which PWD
// is the working folder and no password.
func CheckVariables(env map[string]string, public []string) error {
	if strings.HasPrefix(env["PWD"], "/") {
		public = append(slices.Clip(public), "PWD")
	}
	return RefuseCredentials(env, public)
}
