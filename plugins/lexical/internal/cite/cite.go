// Package cite finds the supports of an answer that was written elsewhere. It
// makes one claim of each sentence, and cites the sentences of the sources that
// bear on it, whether they agree with it or not. The checks decide the rest.
package cite

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/passage"
	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

const (
	maxStatements = 1000
	// MaxSupports is as many sentences as a small model can hold against one claim.
	MaxSupports = 4
	// maxRepeats is how many of the closest sentences are compared word for word.
	maxRepeats = 20
)

// method says that a claim's confidence is the share of its content words that
// its supports have.
const method = "word-coverage-v1"

// Reason is the citer. If it may search, it does so for each statement first.
func Reason(in abi.ReasonInput) (out abi.ReasonOutput, err error) {
	if in.Answer == nil {
		return out, errors.New("there is no answer to cite for: this function is a preset's citer, not its reasoner")
	}
	reader := markReader{numbered: in.Answer.Sources, ids: map[string]bool{}}
	for _, evidence := range in.Evidence {
		reader.ids[evidence.ID], reader.ids[evidence.DocID] = true, true
	}
	delete(reader.ids, "")
	statements := split(in.Answer.Text, in.Question, reader)
	if len(statements) > maxStatements {
		return out, errors.New("the answer has " + strconv.Itoa(len(statements)) + " sentences, over the limit of " + strconv.Itoa(maxStatements))
	}
	if in.RoundsLeft > 0 && slices.ContainsFunc(in.Tools, func(tool abi.Tool) bool { return tool.Name == abi.SearchTool }) {
		for _, s := range statements {
			out.Requests = append(out.Requests, s.search())
		}
		return out, nil
	}
	var sentences []grounding.Sentence
	for i := range in.Evidence {
		sentences = append(sentences, grounding.Sentences(&in.Evidence[i])...)
	}
	c := citer{pool: NewPool(sentences), known: reader.ids, results: in.Results, isSingle: len(in.Evidence) == 1}
	for _, s := range statements {
		out.Claims = append(out.Claims, c.claim(s))
	}
	out.Closest = c.elsewhere
	return out, nil
}

func (s statement) search() abi.ToolRequest {
	var query codec.Writer
	query.Object()
	query.Key("query")
	query.Text(s.text)
	query.EndObject()
	input, _ := query.End() // only a number or a marshaler can fail
	return abi.ToolRequest{Name: s.name(), Tool: abi.SearchTool, Input: input}
}

// name is that of the statement's search.
func (s statement) name() string { return "byte " + strconv.Itoa(s.span[1]) }

type citer struct {
	pool    *Pool
	known   map[string]bool
	results []abi.ToolResult
	// isSingle means that there is only one passage.
	isSingle bool
	// previous is what the last statement repeated, if anything.
	previous *Source
	// elsewhere are places that suit a statement better than those that it names.
	elsewhere []abi.Place
}

func (c *citer) claim(s statement) abi.Claim {
	named := func(source *Source) bool {
		return len(s.marked) == 0 || slices.Contains(s.marked, source.Evidence.DocID) || slices.Contains(s.marked, source.Evidence.ID)
	}
	claim := abi.Claim{Kind: abi.Derived, Statement: s.text, ConfidenceMethod: method, Span: &s.span}
	for _, name := range s.marked {
		if !c.known[name] {
			claim.Supports = append(claim.Supports, abi.Support{Ref: name})
		}
	}
	c.previous = c.repeated(s, named)
	if c.previous == nil && pleadsIgnorance(s.text) {
		return claim
	}
	said := grounding.Terms(s.text)
	chosen, missing := c.pool.Cover(said, MaxSupports, named)
	closest := c.previous
	if closest == nil && len(chosen) > 0 {
		closest = c.pool.Ranked(Content(slices.Concat(said, s.topicTerms())), named)[0]
	}
	if context := s.unsupportedContext(closest); context != "" {
		claim.Statement = inContext(context, s.text)
	} else if source := c.previous; source != nil && claim.Supports == nil {
		claim.Kind, claim.Statement = abi.Observed, source.Evidence.Text[source.Span[0]:source.Span[1]]
		claim.Confidence, claim.Supports = 1, source.supports()
		return claim
	}
	if closest != nil && len(s.topics) > 0 && !slices.Contains(chosen, closest) {
		chosen = append(chosen, closest)
	}
	if wanted := len(Content(said)); wanted > 0 {
		claim.Confidence = float64(wanted-len(missing)) / float64(wanted)
	}
	if len(s.marked) > 0 {
		c.lookElsewhere(said, named)
	}
	if len(chosen) == 0 {
		chosen = c.guess(s, named)
	}
	for _, source := range slices.Concat(chosen, c.mentioning(missing, named)) {
		claim.Supports = append(claim.Supports, source.supports()...)
	}
	return claim
}

// repeated returns the source that a statement is a copy of, if any. Its frame is
// shown with it, but a reader of the answer sees none, so the statement must have
// any part that turns its meaning.
func (c *citer) repeated(s statement, named func(*Source) bool) *Source {
	for _, written := range slices.Concat(s.written, []string{s.text}) {
		ranked := c.pool.Ranked(Content(slices.Concat(grounding.Terms(written), s.topicTerms())), named)
		for _, source := range ranked[:min(len(ranked), maxRepeats)] {
			if s.leansBack && written != s.text && !c.follows(source) || !source.isQuotable() {
				continue
			}
			for omitted := range len(source.Frame) + 1 {
				if omitted > 0 && source.needs(omitted-1) {
					break
				}
				if grounding.Repeats(written, source.Frame[omitted:], source.Text) {
					return source
				}
			}
		}
	}
	return nil
}

// needs reports whether a sentence could mean something else without a block of its
// frame. Only in English can a lead-in be seen to be harmless.
func (s *Source) needs(block int) bool {
	governor := s.Frame[block]
	if block < s.Headings || !strings.HasSuffix(governor, ":") {
		return grounding.Turns(governor)
	}
	const sample = 1000
	return needsLead(governor, &s.Sentence) || !grounding.IsEnglish(s.Evidence.Text[:min(len(s.Evidence.Text), sample)])
}

// follows reports whether a source comes just after the one that was last repeated,
// so that a pronoun means the same in both texts.
func (c *citer) follows(source *Source) bool {
	previous := c.previous
	return previous != nil && previous.Evidence == source.Evidence && previous.Span[1] <= source.Span[0] &&
		strings.TrimSpace(source.Evidence.Text[previous.Span[1]:source.Span[0]]) == ""
}

// mentioning returns a source for each name that the supports still lack. Without
// it, a statement would be rejected for a name that its sources do have.
func (c *citer) mentioning(missing []grounding.Term, named func(*Source) bool) []*Source {
	names := slices.DeleteFunc(missing, func(term grounding.Term) bool { return !term.IsFact || term.Unit != "" })
	chosen, _ := c.pool.Cover(names, MaxSupports, named)
	return chosen
}

func (c *citer) lookElsewhere(said []grounding.Term, named func(*Source) bool) {
	if ranked := c.pool.Ranked(Content(said), func(*Source) bool { return true }); len(ranked) > 0 && !named(ranked[0]) {
		c.elsewhere = append(c.elsewhere, abi.Place{Ref: ranked[0].Evidence.ID, Span: ranked[0].Span})
	}
}

// guess serves a statement that shares no word with any source, as one in another
// language may. A language model can still judge it by the start of the passage
// that it names, that its search found, or that is the only one.
func (c *citer) guess(s statement, named func(*Source) bool) (chosen []*Source) {
	var found string
	for _, result := range c.results {
		if result.Name == s.name() && len(result.Evidence) > 0 {
			found = result.Evidence[0]
		}
	}
	for _, source := range c.pool.Sources {
		if len(chosen) < MaxSupports && named(source) && (c.isSingle || len(s.marked) > 0 || source.Evidence.ID == found) {
			chosen = append(chosen, source)
		}
	}
	return chosen
}

// isQuotable reports whether the sentence can be cited in one piece.
func (s *Source) isQuotable() bool {
	supports := s.supports()
	return s.IsWhole && len(supports) == 1 && *supports[0].Span == s.Span
}

// supports cites a sentence, less any of it that is withdrawn.
func (s *Source) supports() (supports []abi.Support) {
	rest := s.Span
	add := func(span abi.Span) {
		if span.Len() > 0 {
			supports = append(supports, abi.Support{Ref: s.Evidence.ID, Span: &span})
		}
	}
	for _, block := range s.Evidence.Outline {
		if block.Kind == abi.Withdrawn && passage.Overlap(block.Span, rest) {
			add(abi.Span{rest[0], block.Span[0]})
			rest[0] = block.Span[1]
		}
	}
	add(rest)
	return supports
}
