package judge

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/passage"
	"github.com/spanseal/spanseal/plugins/lexical/words"
)

// maxSentences is as many as the model can hold against one claim.
const maxSentences = 4

// sentence is a cited sentence with its terms, and those of its frame.
type sentence struct {
	words.Sentence
	terms, frameTerms []words.Term
}

// premise is the sentences that bear on a claim, the closest first.
type premise []sentence

// citedProse leaves out tables, forms, code and JSON, whose meaning lies in their layout.
func citedProse(claim abi.CheckedClaim, evidence []abi.Evidence) (cited []words.Sentence) {
	for i := range evidence {
		for _, s := range words.Sentences(&evidence[i]) {
			isCited := slices.ContainsFunc(claim.Supports, func(support abi.Citation) bool {
				return support.Ref == evidence[i].ID && passage.Overlap(support.Span, s.Span)
			})
			if isCited && !slices.Contains([]abi.BlockKind{abi.TableHead, abi.Row, abi.Field, abi.CodeBlock}, s.Kind) {
				cited = append(cited, s)
			}
		}
	}
	return cited
}

// choosePremise takes the sentence that has most of the claim's content words,
// then the one with most of those that are left, and so on while any has one.
func choosePremise(cited []words.Sentence, said []words.Term) (p premise) {
	wanted := map[string]bool{}
	for _, term := range said {
		if !grammar[term.Text] {
			wanted[term.Key] = true
		}
	}
	var candidates []sentence
	for _, s := range cited {
		if !isQuestion(s.Text) {
			s.Frame = slices.DeleteFunc(slices.Clone(s.Frame), isQuestion)
			candidates = append(candidates, sentence{s, words.Terms(s.Text), words.Terms(strings.Join(s.Frame, ". "))})
		}
	}
	for len(p) < maxSentences {
		best, most := 0, 0
		for i, s := range candidates {
			if gain := s.gain(wanted); gain > most {
				best, most = i, gain
			}
		}
		if most == 0 {
			break
		}
		p = append(p, candidates[best])
		for _, term := range candidates[best].framed() {
			delete(wanted, term.Key)
		}
	}
	return p
}

// isQuestion finds text that states nothing, though the model reads it as if it did.
func isQuestion(text string) bool { return strings.HasSuffix(text, "?") }

// gain counts 2 for each wanted key in the sentence, and 1 for each that only
// its frame has.
func (s sentence) gain(wanted map[string]bool) (gain int) {
	counted := map[string]bool{}
	count := func(terms []words.Term, worth int) {
		for _, term := range terms {
			if wanted[term.Key] && !counted[term.Key] {
				counted[term.Key] = true
				gain += worth
			}
		}
	}
	count(s.terms, 2)
	count(s.frameTerms, 1)
	return gain
}

func (s sentence) framed() []words.Term { return slices.Concat(s.frameTerms, s.terms) }

// text puts each sentence after its frame. It repeats no heading that the
// sentence before had too, but always a lead-in, which the sentence completes.
func (p premise) text() string {
	var parts, previous []string
	for _, s := range p {
		for _, block := range s.Frame {
			if strings.HasSuffix(block, ":") || !slices.Contains(previous, block) {
				parts = append(parts, stopped(block))
			}
		}
		parts, previous = append(parts, stopped(s.Text)), s.Frame
	}
	return strings.Join(parts, " ")
}

func stopped(text string) string {
	if strings.TrimRight(text, `.:;!?"”`) == text {
		return text + "."
	}
	return text
}
