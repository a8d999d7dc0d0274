package answer

import (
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
	// named is whether the question has every word of its heading, and echo
	// whether it is a label of which the same is true.
	named, echo bool
	// row is whether it is in a table, where neighbours say nothing of each other.
	row bool
	// hits are its words that resemble a stem of the subject.
	hits []hit
	// words is the set of the question's words that it has, and pairs that of
	// those which follow the same word as in the question.
	words, pairs uint64
	// novel holds the shapes of its words that are not in the question.
	novel shape
	// length counts its words, and others those that are not in the question,
	// less small numbers such as that of a clause.
	length, others int
	// counts is whether a new number stands just before one of its hits.
	counts bool
}

type hit struct {
	place int32
	likeness
}

// reader turns evidence into passages. It carves its small slices from large
// ones, since allocation is slow in a guest.
type reader struct {
	*matcher
	pieces     []piece
	tokens     []analysis.Token
	hits       []hit
	statements []statement
	spare      []float64
	// headed is whether the question names some heading of the evidence.
	headed bool
}

func newReader(s *subject) *reader {
	return &reader{
		matcher: newMatcher(s), pieces: make([]piece, 0, 32), tokens: make([]analysis.Token, 0, 256),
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

func (r *reader) read(evidence *abi.Evidence) passage {
	p, first := passage{found: r.newFound()}, len(r.statements)
	// sections holds, for each level, the title and the headings down to it.
	// group adds a table's head or the sentence that leads into a list.
	var sections [lowestLevel + 1]found
	title := r.scan(titleOf(evidence))
	group, depth := title.found, 0
	for level := range sections {
		sections[level] = group
	}
	p.include(group)
	named := title.isNamed()
	r.pieces = layOut(r.pieces, evidence.Text)
	for i := range r.pieces {
		s := &r.pieces[i]
		if s.Kind == sentence.Prose && depth > 0 && s.parted && !s.listed {
			group = sections[lowestLevel]
		}
		next := r.scan(s.text)
		next.Span, next.above, next.depth = s.Span, group, depth
		next.named, next.row = named, s.Kind == sentence.Row || s.tabs > 0
		p.include(next.found)
		// A line that only names the subject says nothing, except in a list of
		// what its heading or lead-in stands for.
		next.echo = s.label && next.isNamed()
		if !s.silent && (!next.echo || s.led) {
			r.statements = append(r.statements, next)
			depth++
		}
		if s.level > 0 {
			group, depth, named = r.both(sections[s.level-1], next.found), 0, next.isNamed()
			r.headed = r.headed || named
			for level := s.level; level < len(sections); level++ {
				sections[level] = group
			}
		} else if s.leads {
			group, depth = r.both(sections[lowestLevel], next.found), 0
		}
	}
	p.statements = r.statements[first:]
	return p
}

// isNamed reports whether the question has all the words of a text.
func (s *statement) isNamed() bool { return len(s.hits) > 0 && s.others == 0 }

func (r *reader) both(a, b found) found {
	f := r.newFound()
	f.include(a)
	f.include(b)
	return f
}

// scan compares the words of a text with the question.
func (r *reader) scan(text string) statement {
	r.tokens = analysis.AppendTokens(r.tokens[:0], text)
	s, first := statement{found: r.newFound(), length: len(r.tokens)}, len(r.hits)
	var before uint64
	counted := -1 // the last place that a new number may be counting
	for place, token := range r.tokens {
		m := &r.recent[(token.Hash^token.Hash>>15)%uint32(len(r.recent))]
		if m.hash != token.Hash || !m.known {
			*m = r.analyse(token.In(text), token.Hash)
		}
		s.words |= m.places
		s.pairs |= before << 1 & m.places
		before = m.places
		if m.like[0].percent == 0 {
			if m.places == 0 {
				if m.shape != number {
					s.others++
				}
				if place > 0 || m.shape != capital {
					s.novel |= m.shape
					if m.shape&number != 0 {
						counted = place + 2
					}
				}
			}
			continue
		}
		s.counts = s.counts || place <= counted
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
