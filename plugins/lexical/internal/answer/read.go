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

func (f found) add(other found) {
	for t, likeness := range other {
		f[t] += likeness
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
	// depth is how many others stand between the two.
	depth int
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
	place int32
	likeness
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
	section, group, depth, end := title, title, 0, 0
	for s, ok := sentence.Next(evidence.Text, 0); ok; s, ok = sentence.Next(evidence.Text, end) {
		if s.Kind == sentence.Prose && depth > 0 && sentence.Parted(evidence.Text[end:s.Lead]) {
			group = section
		}
		text := evidence.Text[s.Span[0]:s.Span[1]]
		next := r.scan(text)
		next.Span, next.above, next.depth, end = s.Span, group, depth, s.Span[1]
		p.include(next.found)

		heads := s.Kind == sentence.Heading || isQuestion(text)
		leads := text[len(text)-1] == ':'
		if !heads && (!leads || next.length >= fullLeadIn) && !sentence.HeadsTable(evidence.Text, s) {
			r.statements = append(r.statements, next)
			if depth++; !leads {
				continue
			}
		}
		if heads {
			section = r.both(title, next.found)
		}
		group, depth = r.both(section, next.found), 0
	}
	p.statements = r.statements[first:]
	return p
}

// fullLeadIn is the number of words from which a sentence that ends in a colon
// says something by itself.
const fullLeadIn = 8

func (r *reader) both(a, b found) found {
	f := r.newFound()
	f.include(a)
	f.include(b)
	return f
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
		if m.like[0].percent == 0 {
			if m.places == 0 && (place > 0 || m.shape != capital) {
				s.novel |= m.shape
			}
			continue
		}
		for _, like := range m.like {
			if like.percent > 0 {
				r.hits = append(r.hits, hit{int32(place), like})
			}
			if like.share() > s.found[like.stem] {
				s.found[like.stem] = like.share()
			}
		}
	}
	s.hits = r.hits[first:]
	return s
}
