package judge

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/passage"
	"github.com/spanseal/spanseal/plugins/lexical/words"
)

// prose has the sentences of each passage, by its id. It leaves out tables, forms,
// code and JSON, whose meaning lies in their layout.
type prose map[string][]words.Sentence

func proseOf(evidence []abi.Evidence) prose {
	p := prose{}
	for i := range evidence {
		p[evidence[i].ID] = slices.DeleteFunc(words.Sentences(&evidence[i]), func(s words.Sentence) bool {
			return slices.Contains([]abi.BlockKind{abi.TableHead, abi.Row, abi.Field, abi.CodeBlock}, s.Kind)
		})
	}
	return p
}

// citedBy leaves out what is revoked, since the model would not be shown that.
func (p prose) citedBy(claim abi.CheckedClaim) (cited []words.Sentence) {
	seen := map[*words.Sentence]bool{}
	for _, support := range claim.Supports {
		for i := range p[support.Ref] {
			if s := &p[support.Ref][i]; !seen[s] && passage.Overlap(support.Span, s.Span) && !s.IsRevoked() {
				cited, seen[s] = append(cited, *s), true
			}
		}
	}
	return cited
}

// claim is a statement with the sentences that bear on it.
type claim struct {
	text    string
	terms   []words.Term
	premise premise
	// missing are its content words that those lack.
	missing []words.Term
}

func newClaim(statement string, pool *words.Pool) claim {
	c := claim{text: statement, terms: words.Terms(statement)}
	c.premise, c.missing = pool.Cover(c.terms, words.MaxSupports, func(*words.Source) bool { return true })
	return c
}

// needsHeadings reports whether the claim has a word from those over a sentence, or
// they turn its meaning. Others are mostly a page's furniture, and distract the model.
func (c claim) needsHeadings(s *words.Source) bool {
	return slices.ContainsFunc(s.Frame, words.Turns) || slices.ContainsFunc(words.Content(c.terms), func(term words.Term) bool {
		return hasKey(s.FrameTerms, term) && !hasKey(s.Terms, term)
	})
}

func everyHeading(*words.Source) bool { return true }

// premise is sentences, the closest first.
type premise []*words.Source

// text puts each sentence after its lead-ins, and after its headings if those are
// wanted and new. A question is left out, since the model reads it as a statement.
func (p premise) text(wantsHeadings func(*words.Source) bool) string {
	var parts []string
	for _, s := range p {
		for i, block := range s.Frame {
			block = stopped(block)
			wanted := i >= s.Headings || wantsHeadings(s) && !slices.Contains(parts, block)
			if wanted && !strings.HasSuffix(block, "?") {
				parts = append(parts, block)
			}
		}
		if last := len(parts) - 1; len(s.Frame) > s.Headings && last >= 0 && s.Text[0] >= 'a' {
			parts[last] = strings.TrimSuffix(parts[last], ":") // the item goes on from it
		}
		parts = append(parts, stopped(s.Text))
	}
	return strings.Join(parts, " ")
}

func (p premise) terms() (terms []words.Term) {
	for _, s := range p {
		terms = slices.Concat(terms, s.FrameTerms, s.Terms)
	}
	return terms
}

func stopped(text string) string {
	if strings.TrimRight(text, `.:;!?"”`) == text {
		return text + "."
	}
	return text
}

// leansOn reports whether a sentence opens with a pronoun, just after another.
func leansOn(s, before *words.Source) bool {
	gap := s.Span[0] - before.Span[1]
	return len(s.Terms) > 0 && pronouns[s.Terms[0].Text] && s.Evidence == before.Evidence && 0 <= gap && gap <= len("\r\n")
}
