package effects

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
)

const (
	// A secret shorter than minDistinct, such as the "none" that people give a
	// local model, also occurs by chance. It counts only as a whole word, and
	// only in the reply to a request that carried it.
	minDistinct = 8
	// minBase64 is the shortest piece of base64 that is unlikely by chance.
	minBase64 = 6
	// maxGzipLayers is how many times over a body is unpacked to look inside.
	maxGzipLayers = 3
)

// needle is one form in which a secret may come back.
type needle struct {
	name      string
	text      string
	wholeWord bool
}

// needles puts the longest first, so that a secret which begins with another
// is removed whole.
func (k *keyring) needles() (needles []needle) {
	for _, name := range slices.Sorted(maps.Keys(k.values)) {
		value := k.values[name]
		short := len(value) < minDistinct
		if short && !slices.Contains(k.sent, name) {
			continue
		}
		needles = append(needles, needle{name, value, short})
		for _, text := range base64Forms(value) {
			needles = append(needles, needle{name, text, false})
		}
	}
	slices.SortStableFunc(needles, func(a, b needle) int { return len(b.text) - len(a.text) })
	return needles
}

// base64Forms returns the characters that value alone determines when it is
// encoded within a longer text, for each alignment and both alphabets.
func base64Forms(value string) (forms []string) {
	for offset := range 3 {
		padded := append(make([]byte, offset), value...)
		first, last := (offset*8+5)/6, len(padded)*8/6
		if last-first < minBase64 {
			continue
		}
		for _, alphabet := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			forms = append(forms, alphabet.EncodeToString(padded)[first:last])
		}
	}
	return slices.Compact(forms)
}

// scrub replaces every echo of a secret, and names the secrets that it found.
// The mark is not a placeholder, so passing the text on cannot refill it.
func scrub(text string, needles []needle) (clean string, found []string) {
	if len(needles) == 0 {
		return text, nil
	}
	var starts [256]bool
	for _, n := range needles {
		starts[lower(n.text[0])] = true
	}
	for _, escape := range []byte(`%\&+`) {
		starts[escape] = true
	}
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); i++ {
		if !starts[lower(text[i])] {
			continue
		}
		for _, n := range needles {
			end := i + spelledLength(text[i:], n.text)
			if end == i || (n.wholeWord && (inWord(text, i-1) || inWord(text, end))) {
				continue
			}
			out.WriteString(text[copied:i] + "[secret:" + n.name + "]")
			if !slices.Contains(found, n.name) {
				found = append(found, n.name)
			}
			copied, i = end, end-1
			break
		}
	}
	if found == nil {
		return text, nil
	}
	return out.String() + text[copied:], found
}

func inWord(text string, i int) bool {
	return 0 <= i && i < len(text) && strings.IndexByte(lowerCase+digits+"_", lower(text[i])) >= 0
}

func (k *keyring) echoed(text string) []string {
	_, found := scrub(text, k.needles())
	return found
}

// scrubText returns text without secrets, as valid UTF-8.
func (k *keyring) scrubText(text string) string {
	clean, _ := scrub(text, k.needles())
	return strings.ToValidUTF8(clean, "\uFFFD")
}

// scrubURL leaves the origin alone, so that it can be checked against grants.
// It holds no secret: a redirect that carries one to a new origin is denied.
func (k *keyring) scrubURL(target *url.URL) string {
	return (&url.URL{Scheme: target.Scheme, Host: target.Host}).String() + k.scrubText(target.RequestURI())
}

// scrubBody also looks inside a body that is a gzip file. It reports false if
// the body, unpacked or scrubbed, is over the limit.
func (k *keyring) scrubBody(body []byte, limit int64) ([]byte, bool) {
	return scrubLayers(body, k.needles(), limit, maxGzipLayers)
}

func scrubLayers(body []byte, needles []needle, limit int64, layers int) ([]byte, bool) {
	if len(needles) == 0 {
		return body, true
	}
	if packed, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
		// What precedes a flaw is searched all the same, as a plugin could read it.
		content, _ := io.ReadAll(io.LimitReader(packed, limit+1))
		if layers == 0 || int64(len(content)) > limit {
			return nil, false
		}
		clean, ok := scrubLayers(content, needles, limit, layers-1)
		if !ok {
			return nil, false
		}
		if !bytes.Equal(clean, content) {
			var repacked bytes.Buffer
			writer := gzip.NewWriter(&repacked)
			_, _ = writer.Write(clean) // a buffer cannot fail
			writer.Close()
			body = repacked.Bytes()
		}
	}
	if clean, found := scrub(string(body), needles); found != nil {
		body = []byte(clean)
	}
	return body, int64(len(body)) <= limit
}
