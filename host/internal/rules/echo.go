package rules

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
)

// echoRun is how many words in a row show that text was copied.
const echoRun = 3

// echo places the words of a call's output, and those that repeat its input.
type echo struct{ words, copied []abi.Span }

// echoes reports whether a span of a call's output mostly repeats the call's
// input. Otherwise a reasoner could pass its own words through any tool and
// cite them. "Mostly" is measured against the statement too, so that a tool's
// padding does not hide the echo.
func (item *Item) echoes(span abi.Span, statement string) bool {
	if item.asked == nil {
		return false
	}
	if item.echo == nil {
		item.echo = findEcho(string(item.asked), item.Text)
	}
	copied := touching(item.echo.copied, span)
	return copied > 0 && 2*copied > min(touching(item.echo.words, span), len(words(statement, 0)))
}

// touching counts the places, which are in order, that overlap span.
func touching(places []abi.Span, span abi.Span) int {
	return sort.Search(len(places), func(i int) bool { return places[i][0] >= span[1] }) -
		sort.Search(len(places), func(i int) bool { return places[i][1] > span[0] })
}

func findEcho(input, output string) *echo {
	given := slices.Concat(values(output)...)
	// A shorter output can only repeat less, but a number may equal an operand.
	run := echoRun
	if slices.ContainsFunc(given, func(w word) bool { return strings.Trim(w.text, "0123456789") != "" }) {
		run = min(run, len(given))
	}
	// told holds every run of words in the input, and whole values that are shorter.
	told := map[phrase]bool{}
	for _, said := range slices.Concat(values(input), values(unescapeURL(input))) {
		for i := 0; i == 0 || i+run <= len(said); i++ {
			told[phraseOf(said[i:min(i+run, len(said))])] = true
		}
	}
	found, end := &echo{words: make([]abi.Span, 0, len(given))}, 0
	for i, w := range given {
		for n := min(run, len(given)-i); n > 0 && i+n > end; n-- {
			if told[phraseOf(given[i:i+n])] {
				end = i + n
			}
		}
		found.words = append(found.words, w.place)
		if i < end {
			found.copied = append(found.copied, w.place)
		}
	}
	return found
}

type word struct {
	text  string
	place abi.Span
}

type phrase [echoRun]string

func phraseOf(words []word) (p phrase) {
	for i, w := range words {
		p[i] = w.text
	}
	return p
}

// values returns the words of each string and number of JSON, or else those of
// the text itself. A member's name counts only if it is too long for a label.
func values(text string) (values [][]word) {
	if !jsontext.Value(text).IsValid() {
		return [][]word{words(text, 0)}
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	for {
		from := int(decoder.InputOffset())
		token, err := decoder.ReadToken()
		if err != nil {
			return values
		}
		said := words(text[from:decoder.InputOffset()], from)
		kind, length := decoder.StackIndex(decoder.StackDepth())
		if isLabel := kind == '{' && length%2 == 1 && len(said) <= echoRun; !isLabel && (token.Kind() == '"' || token.Kind() == '0') {
			values = append(values, said)
		}
	}
}

// unescapeURL undoes percent-encoding wherever it stands, since a page may
// repeat its own query.
func unescapeURL(text string) string {
	return percentEscape().ReplaceAllStringFunc(text, func(escape string) string {
		b, _ := strconv.ParseUint(escape[1:], 16, 8)
		if b < ' ' || b == '"' || b == '\\' {
			return " " // so that JSON stays JSON
		}
		return string([]byte{byte(b)})
	})
}

var percentEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[[:xdigit:]]{2}`) })

// words splits text, which starts at offset, at ASCII punctuation and white
// space, and folds ASCII case. In the blocks of scripts without spaces, each
// character is a word.
func words(text string, offset int) []word {
	words := make([]word, 0, strings.Count(text, " ")+1)
	var letters []byte
	start := 0
	finish := func(end int) {
		if len(letters) > 0 {
			words = append(words, word{string(letters), abi.Span{start, end}.Shift(offset)})
		}
		letters, start = letters[:0], end
	}
	for at := 0; at < len(text); {
		r, size := character(text[at:])
		switch {
		case 'A' <= r && r <= 'Z':
			letters = append(letters, byte(r)+'a'-'A')
		case r >= 0x2e80, 0x0e00 <= r && r <= 0x0eff:
			finish(at)
			letters = utf8.AppendRune(letters, r)
			finish(at + size)
		case r >= 0x80 && !isSpace(r), 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			letters = utf8.AppendRune(letters, r)
		default:
			finish(at)
			start += size
		}
		at += size
	}
	finish(len(text))
	return words
}

// character reads the first of text, which may be spelt as an escape of JSON.
func character(text string) (r rune, size int) {
	if text[0] == '\\' {
		for _, size := range []int{len(`\n`), len(`\u00e9`), len(`\ud83d\ude00`)} {
			if plain, err := jsontext.AppendUnquote(nil, `"`+text[:min(size, len(text))]+`"`); err == nil {
				r, _ = utf8.DecodeRune(plain)
				return r, size
			}
		}
	}
	return utf8.DecodeRuneInString(text)
}
