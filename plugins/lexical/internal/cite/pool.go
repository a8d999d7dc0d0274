package cite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// Source is a sentence that a statement may rest on, with its terms.
type Source struct {
	grounding.Sentence
	Terms, FrameTerms []grounding.Term
	titleTerms        []grounding.Term
}

// Pool finds the sentences that bear on a statement.
type Pool struct {
	Sources []*Source
	// uses lists, for each key of a content word, the sources that have it.
	uses map[string][]use
}

// use is worth less if only the source's frame or title has the word.
type use struct{ source, worth int }

const inFrame, inSentence = 1, 2

// NewPool leaves out questions, which state nothing.
func NewPool(sentences []grounding.Sentence) *Pool {
	p := &Pool{uses: map[string][]use{}}
	terms := map[string][]grounding.Term{}
	shared := func(text string) []grounding.Term {
		if _, known := terms[text]; !known {
			terms[text] = grounding.Terms(text)
		}
		return terms[text]
	}
	for _, s := range sentences {
		if sentence.Asks(s.Text) {
			continue
		}
		source := &Source{s, grounding.Terms(s.Text), shared(strings.Join(s.Frame, ". ")), shared(s.Evidence.Title)}
		p.index(source.Terms, inSentence)
		p.index(source.FrameTerms, inFrame)
		p.index(source.titleTerms, inFrame)
		p.Sources = append(p.Sources, source)
	}
	return p
}

// index enters terms of the next source.
func (p *Pool) index(terms []grounding.Term, worth int) {
	next := len(p.Sources)
	for _, term := range terms {
		uses := p.uses[term.Key]
		if term.IsContent() && (len(uses) == 0 || uses[len(uses)-1].source != next) {
			p.uses[term.Key] = append(uses, use{next, worth})
		}
	}
}

// Ranked returns the sources that have any of some terms, those with most first.
// A number counts for half, so that a statement with a wrong one still finds the
// sentence on its subject.
func (p *Pool) Ranked(wanted []grounding.Term, allowed func(*Source) bool) []*Source {
	gains := map[int]int{}
	var found []int
	for _, term := range wanted {
		weight := 2
		if term.IsNumber {
			weight = 1
		}
		for _, u := range p.uses[term.Key] {
			if gains[u.source] == 0 && allowed(p.Sources[u.source]) {
				found = append(found, u.source)
			}
			gains[u.source] += weight * u.worth
		}
	}
	slices.SortFunc(found, func(a, b int) int {
		return cmp.Or(gains[b]-gains[a], len(p.Sources[a].Terms)-len(p.Sources[b].Terms), a-b)
	})
	ranked := make([]*Source, len(found))
	for i, number := range found {
		ranked[i] = p.Sources[number]
	}
	return ranked
}

// Cover takes the source that has most of a statement's content words, then the
// one with most of those that are left, and so on, up to a limit. It returns the
// words that none of them has.
func (p *Pool) Cover(said []grounding.Term, limit int, allowed func(*Source) bool) (chosen []*Source, missing []grounding.Term) {
	missing = Content(said)
	wanted := slices.Clone(missing)
	for len(chosen) < limit {
		ranked := p.Ranked(wanted, allowed)
		if len(ranked) == 0 {
			break
		}
		best := ranked[0]
		chosen = append(chosen, best)
		missing = slices.DeleteFunc(missing, best.Has)
		wanted = slices.DeleteFunc(wanted, func(term grounding.Term) bool {
			return best.Has(term) || len(chosen) == 1 && best.contests(term, said)
		})
	}
	return chosen, missing
}

// Content returns the content words among terms, each once.
func Content(terms []grounding.Term) (content []grounding.Term) {
	seen := map[string]bool{}
	for _, term := range terms {
		if term.IsContent() && !seen[term.Key] {
			content, seen[term.Key] = append(content, term), true
		}
	}
	return content
}

// Has reports whether the sentence, its frame or its document's title has a term.
func (s *Source) Has(term grounding.Term) bool {
	return hasKey(s.Terms, term) || hasKey(s.FrameTerms, term) || hasKey(s.titleTerms, term)
}

// contests reports whether the source gives another amount of a number's unit. To
// fetch that number from elsewhere would only hide that the statement is wrong.
func (s *Source) contests(number grounding.Term, said []grounding.Term) bool {
	return number.Unit != "" && slices.ContainsFunc(s.Terms, func(other grounding.Term) bool {
		return other.Unit == number.Unit && !hasKey(said, other)
	})
}

func hasKey(terms []grounding.Term, wanted grounding.Term) bool {
	return slices.ContainsFunc(terms, func(term grounding.Term) bool { return term.Key == wanted.Key })
}
