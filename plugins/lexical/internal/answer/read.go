package answer

import (
	"strings"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// found gives, for each stem of the subject, the likeness of the closest word
// in some text.
type found []float64

func (f found) include(other found) {
	for t, likeness := range other {
		if likeness > f[t] {
			f[t] = likeness
		}
	}
}

// passage is a piece of evidence that has been read.
type passage struct {
	found
	statements []statement
}

// statement is a sentence that could be quoted.
type statement struct {
	abi.Span
	found
	// above is for the title, heading, table head or lead-in that it stands under.
	above found
	// opens is whether it is the first under that.
	opens bool
	// hits are its words that resemble a stem of the subject.
	hits []hit
	// words is the set of the question's words that it has, and pairs that of
	// those which follow the same word as in the question.
	words, pairs uint64
	// novel holds the shapes of its words that are not in the question.
	novel  shape
	length int
}

type hit struct {
	place    int32
	stem     uint8
	likeness float32
}

// reader turns evidence into passages. It carves its small slices from large
// ones, since allocation is slow in a guest.
type reader struct {
	*matcher
	tokens     []analysis.Token
	hits       []hit
	statements []statement
	spare      []float64
}

func newReader(s *subject) *reader {
	return &reader{
		matcher: newMatcher(s), tokens: make([]analysis.Token, 0, 256),
		hits: make([]hit, 0, 512), statements: make([]statement, 0, 96),
	}
}

func (r *reader) newFound() found {
	if len(r.spare) < len(r.stems) {
		r.spare = make([]float64, 64*len(r.stems))
	}
	f := r.spare[:len(r.stems)]
	r.spare = r.spare[len(r.stems):]
	return f
}

func (r *reader) read(evidence abi.Evidence) passage {
	p, first := passage{found: r.newFound()}, len(r.statements)
	title := r.scan(evidence.Title).found
	p.include(title)
	// section is for the title and heading, and group adds a table's head or
	// the sentence that leads into a list.
	section, group, opens := title, title, true
	previous := sentence.Prose
	for s, ok := sentence.Next(evidence.Text, 0); ok; s, ok = sentence.Next(evidence.Text, s.Span[1]) {
		text := evidence.Text[s.Span[0]:s.Span[1]]
		next := r.scan(text)
		p.include(next.found)
		switch {
		case s.Kind == sentence.Heading || isQuestion(text):
			next.include(title)
			section, group, opens = next.found, next.found, true
		case s.Kind == sentence.Row && previous != sentence.Row && sentence.HeadsTable(evidence.Text, s),
			strings.HasSuffix(text, ":") && s.Span[1] < len(strings.TrimSpace(evidence.Text)):
			next.include(section)
			group, opens = next.found, true
		default:
			if s.Kind == sentence.Prose && previous != sentence.Prose && !opens {
				group = section
			}
			next.Span, next.above, next.opens, opens = s.Span, group, opens, false
			r.statements = append(r.statements, next)
		}
		previous = s.Kind
	}
	p.statements = r.statements[first:]
	return p
}

// isQuestion is true of a question, which answers nothing but in a list of
// questions and answers serves as a heading.
func isQuestion(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, "*_"))
	return last == '?' || last == '？' || last == '؟'
}

// scan compares the words of a text with the question.
func (r *reader) scan(text string) statement {
	r.tokens = analysis.AppendTokens(r.tokens[:0], text)
	s, first := statement{found: r.newFound(), length: len(r.tokens)}, len(r.hits)
	var before uint64
	for place, token := range r.tokens {
		m := &r.recent[(token.Hash^token.Hash>>15)%uint32(len(r.recent))]
		if m.hash != token.Hash || !m.known {
			*m = r.analyse(token.In(text), token.Hash)
		}
		s.words |= m.places
		s.pairs |= before << 1 & m.places
		before = m.places
		if m.likeness > 0 {
			r.hits = append(r.hits, hit{int32(place), m.stem, m.likeness})
			s.found[m.stem] = max(s.found[m.stem], float64(m.likeness))
		} else if m.places == 0 && (place > 0 || m.shape != capital) {
			s.novel |= m.shape
		}
	}
	s.hits = r.hits[first:]
	return s
}
