// A spanseal reasoner that answers with the sentence most like the question.
package main

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

//go:wasmexport reason
func reason() int32 { return guest.Reason(answer) }

func answer(in abi.ReasonInput) (out abi.ReasonOutput, err error) {
	words := keywords(in.Question)
	// A sentence must hold more than half of the words. To make no claim is to abstain.
	best := len(words) / 2
	for _, evidence := range in.Evidence {
		for rest := evidence.Text; rest != ""; {
			end := sentenceEnd(rest)
			sentence := strings.TrimSpace(rest[:end])
			if found := matches(sentence, words); found > best {
				best = found
				out.Claims = []abi.Claim{{
					Kind: abi.Observed, Statement: sentence,
					Confidence: float64(found) / float64(len(words)), ConfidenceMethod: "share of the question's words",
					Supports: []abi.Support{{Ref: evidence.ID, Quote: sentence}},
				}}
			}
			rest = rest[end:]
		}
	}
	return out, nil
}

// sentenceEnd returns the length of the first sentence, which a stop or a blank line ends.
func sentenceEnd(text string) int {
	for i := 1; i < len(text); i++ {
		last, next := text[i-1], text[i]
		if strings.IndexByte(".!?", last) >= 0 && next <= ' ' || last == '\n' && next == '\n' {
			return i
		}
	}
	return len(text)
}

// keywords returns the words of a text that are long enough to tell, in lower case.
func keywords(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < 4 })
}

// matches counts the words that a text holds.
func matches(text string, words []string) (found int) {
	text = strings.ToLower(text)
	for _, word := range words {
		if strings.Contains(text, word) {
			found++
		}
	}
	return found
}

func main() {}
