package ledger

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// echoRun is how many words in a row show that text was copied.
const echoRun = 3

// echoes reports whether a quote from a call's output mostly repeats the
// call's input. Otherwise a reasoner could pass its own words through any tool
// and cite them. "Mostly" is measured against the statement too, so that a
// tool's padding does not hide the echo.
func echoes(quote, statement string, input []byte) bool {
	quoted := words(quote)
	run := min(echoRun, len(quoted))
	// told holds every run of words in the input, and whole values that are shorter.
	told := map[string]bool{}
	for _, value := range values(input) {
		said := words(value)
		for i := 0; i == 0 || i+run <= len(said); i++ {
			told[strings.Join(said[i:min(i+run, len(said))], " ")] = true
		}
	}
	copied, end := 0, 0
	for i := range quoted {
		for n := min(run, len(quoted)-i); n > 0 && i+n > end; n-- {
			if told[strings.Join(quoted[i:i+n], " ")] {
				copied, end = copied+i+n-max(i, end), i+n
			}
		}
	}
	return 2*copied > min(len(quoted), len(words(statement)))
}

// values returns the strings and numbers of JSON, or else the text itself.
func values(input []byte) (values []string) {
	if !jsontext.Value(input).IsValid() {
		return []string{string(input)}
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(input))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return values
		}
		kind, length := decoder.StackIndex(decoder.StackDepth())
		if isName := kind == '{' && length%2 == 1; !isName && (token.Kind() == '"' || token.Kind() == '0') {
			values = append(values, token.String())
		}
	}
}

// words splits text at ASCII punctuation and white space, and folds ASCII
// case. In the blocks of scripts without spaces, each character is a word.
func words(text string) []string {
	var spaced strings.Builder
	for _, r := range text {
		switch {
		case 'A' <= r && r <= 'Z':
			spaced.WriteRune(r + 'a' - 'A')
		case r >= 0x2e80, 0x0e00 <= r && r <= 0x0eff:
			spaced.WriteString(" " + string(r) + " ")
		case r >= 0x80, 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.FieldsFunc(spaced.String(), isSpace)
}
