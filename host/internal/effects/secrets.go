package effects

import (
	"html"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
)

const (
	secretPrefix  = "SPANSEAL_SECRET_"
	maxSecretName = 64
	// maxFills bounds how much a request can grow by repeating a placeholder.
	maxFills = 64
)

// Secrets says where the values of secrets are. The zero value takes each from
// the variable SPANSEAL_SECRET_<NAME>. They are read for every request, so a
// key can be rotated under a running server.
type Secrets struct {
	// Files maps the name of a secret to a file that takes the variable's place.
	Files map[string]string
	// Values, if not nil, holds all the secrets, and nothing else is read.
	Values map[string]string
}

// keyring holds the secrets during one exchange, and what became of them.
type keyring struct {
	values     map[string]string
	unreadable []string
	// sent names the secrets that were filled in, and omitted those that were
	// unset, so that their header was left out.
	sent, omitted []string
	// left is set once a redirect has led away from the origin that got them.
	left bool
}

// load reads every secret, not only the plugin's own, because a service may
// show one plugin what another has sent it.
func (s Secrets) load() *keyring {
	keys := &keyring{values: map[string]string{}}
	if s.Values != nil {
		for name, value := range s.Values {
			keys.values[name] = strings.TrimSpace(value)
		}
		return keys
	}
	for _, entry := range os.Environ() {
		if rest, ok := strings.CutPrefix(entry, secretPrefix); ok {
			name, value, _ := strings.Cut(rest, "=")
			keys.values[strings.ToLower(name)] = strings.TrimSpace(value)
		}
	}
	for name, path := range s.Files {
		content, err := os.ReadFile(path)
		if err != nil {
			keys.unreadable = append(keys.unreadable, name)
		}
		keys.values[name] = strings.TrimSpace(string(content))
	}
	return keys
}

func validSecretName(name string) bool {
	return len(name) <= maxSecretName && consistsOf(name, lowerCase+digits+"_")
}

// cutPlaceholder splits text around its first [abi.SecretPlaceholder].
func cutPlaceholder(text string) (before, name, after string, found bool) {
	const opening, closing = "{{secret:", "}}"
	for start := 0; ; {
		i := strings.Index(text[start:], opening)
		if i < 0 {
			return text, "", "", false
		}
		start += i + len(opening)
		name, _, closed := strings.Cut(text[start:min(start+maxSecretName+len(closing), len(text))], closing)
		if closed && validSecretName(name) {
			return text[:start-len(opening)], name, text[start+len(name)+len(closing):], true
		}
	}
}

// placeholders names the secrets that text asks for, in order.
func placeholders(text string) (names []string) {
	for {
		_, name, after, found := cutPlaceholder(text)
		if !found {
			return names
		}
		names, text = append(names, name), after
	}
}

// fill replaces each placeholder in text by its secret, escaped.
func (k *keyring) fill(text string, escape func(string) string) (string, *abi.Fault) {
	var filled strings.Builder
	for range maxFills + 1 {
		before, name, after, found := cutPlaceholder(text)
		filled.WriteString(before)
		if !found {
			return filled.String(), nil
		}
		value := k.values[name]
		if slices.Contains(k.unreadable, name) || !utf8.ValidString(value) {
			return "", failed(secretUnusable, name)
		}
		if value == "" {
			return "", failed(secretUnset, name)
		}
		filled.WriteString(escape(value))
		k.sent, text = append(k.sent, name), after
	}
	return "", denied(invalidRequest)
}

// fillHeader leaves out a header whose secret is unset, so that one plugin
// serves both an endpoint that wants a key and one that has none.
func (k *keyring) fillHeader(header http.Header) (http.Header, *abi.Fault) {
	filled := http.Header{}
	for _, field := range slices.Sorted(maps.Keys(header)) {
		for _, template := range header[field] {
			names := placeholders(template)
			if i := slices.IndexFunc(names, k.unset); i >= 0 {
				k.omitted = append(k.omitted, names[i])
				continue
			}
			if i := slices.IndexFunc(names, func(name string) bool { return !validHeaderValue(k.values[name]) }); i >= 0 {
				return nil, failed(secretUnusable, names[i])
			}
			value, fault := k.fill(template, verbatim)
			if fault != nil {
				return nil, fault
			}
			filled.Add(field, value)
		}
	}
	return filled, nil
}

func (k *keyring) unset(name string) bool {
	return k.values[name] == "" && !slices.Contains(k.unreadable, name)
}

// bodyEscaper returns how a secret is written into a body of the given type.
func bodyEscaper(contentType string) func(string) string {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	switch {
	case strings.HasSuffix(mediaType, "json"):
		return func(value string) string {
			quoted, _ := jsontext.AppendQuote(nil, value) // fails only on invalid UTF-8, which fill refuses
			return string(quoted[1 : len(quoted)-1])
		}
	case strings.HasSuffix(mediaType, "xml"):
		return html.EscapeString
	case mediaType == "application/x-www-form-urlencoded":
		return url.QueryEscape
	}
	return verbatim
}

func verbatim(value string) string { return value }
