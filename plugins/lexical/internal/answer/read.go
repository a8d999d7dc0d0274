package answer

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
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

func (f found) any() bool {
	for _, likeness := range f {
		if likeness > 0 {
			return true
		}
	}
	return false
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
	text string
	found
	// above is for the title, heading, table head or lead-in that it stands under.
	above found
	// direct is whether it is the first prose there, or has no heading but the
	// title, which is as much about one sentence as another. follows is whether
	// it comes after another statement.
	direct, follows bool
	// term is for what it describes, if the question has every word of that: the
	// term that opens it, or else its heading.
	term found
	// aside is whether it is code, or a lead-in without what follows.
	aside bool
	// echo is whether it is a label, and the question has every word of it.
	echo bool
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

// newFound is too large to repeat at each call.
//
//go:noinline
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
	var title statement
	r.scan(&title, titleOf(evidence))
	group, follows, opens, sectioned := title.found, false, true, false
	for level := range sections {
		sections[level] = group
	}
	p.include(group)
	heading := title.ifNamed()
	context := r.contextOf(evidence)
	r.pieces = layOut(r.pieces, context+evidence.Text)
	for i := range r.pieces {
		s := &r.pieces[i]
		if s.Kind == sentence.Prose && follows && s.parted && !s.listed {
			group = sections[lowestLevel]
		}
		r.statements = append(r.statements, statement{})
		next := &r.statements[len(r.statements)-1]
		r.scan(next, s.text)
		next.Span, next.text, next.above = s.Shift(-len(context)), s.text, group
		next.direct, next.follows, next.aside = !s.code && (opens || !sectioned), follows, s.code || s.leads && !s.completed
		if next.term = heading; len(next.hits) > 0 {
			if term := r.termOf(s); term != nil {
				next.term = term
			}
		}
		next.row = s.Kind == sentence.Row || s.tabs > 0
		p.include(next.found)
		// A line that only names the subject says nothing, except in a list of
		// what its heading or lead-in stands for.
		next.echo = s.label && next.ifNamed() != nil
		if s.silent || next.echo && !s.led || next.Span[0] < 0 {
			r.statements = r.statements[:len(r.statements)-1]
		} else {
			follows, opens = true, opens && s.code
		}
		if s.level > 0 {
			group, heading, sectioned = r.both(sections[s.level-1], next.found), next.ifNamed(), true
			follows, opens, r.headed = false, next.Span[0] >= 0, r.headed || heading != nil
			for level := s.level; level < len(sections); level++ {
				sections[level] = group
			}
		} else if s.leads {
			group, follows, opens = r.both(sections[lowestLevel], next.found), false, true
		}
	}
	p.statements = r.statements[first:]
	return p
}

// termOf returns the stems of the term that opens a piece, if the question has
// all of it. An option is compared as it is written, since "-c" is not "-C",
// and then outweighs the whole subject.
func (r *reader) termOf(p *piece) found {
	// The "Licensor" is not the "License", though they have one stem.
	if text := p.term(); text != "" && strings.Contains(r.spelt, string(analysis.AppendFold(nil, strings.TrimSpace(text)))) {
		var term statement
		r.scan(&term, text)
		return term.ifNamed()
	}
	if len(r.options) == 0 || p.code || !sentence.IsOption(p.text) {
		return nil
	}
	line, _, _ := strings.Cut(p.text, "\n")
	if !slices.ContainsFunc(optionsIn(line), func(option string) bool { return slices.Contains(r.options, option) }) {
		return nil
	}
	all := r.newFound()
	for t := range all {
		all[t] = 2
	}
	return all
}

// refersBack reports whether one of a text's first words is a pronoun.
func (r *reader) refersBack(text string) bool {
	const words, bytes = 3, 40
	r.tokens = analysis.AppendTokens(r.tokens[:0], text[:min(len(text), bytes)])
	for _, token := range r.tokens[:min(len(r.tokens), words)] {
		if r.folded = analysis.AppendFold(r.folded[:0], token.In(text)); question.IsAnaphor(r.folded) {
			return true
		}
	}
	return false
}

// ifNamed returns the stems of a text if the question has all its words.
func (s *statement) ifNamed() found {
	if len(s.hits) == 0 || s.others > 0 {
		return nil
	}
	return s.found
}

func (r *reader) both(a, b found) found {
	f := r.newFound()
	f.include(a)
	f.include(b)
	return f
}

// withoutLinks drops the tokens in the addresses of Markdown's links.
func withoutLinks(tokens []analysis.Token, text string) []analysis.Token {
	if strings.IndexByte(text, ']') < 0 {
		return tokens
	}
	kept, end := tokens[:0], 0
	for _, token := range tokens {
		at := int(token.Start)
		if at >= max(end, 2) && text[at-1] == '(' && text[at-2] == ']' {
			for end = at; end < len(text) && text[end] != ')' && text[end] > ' '; {
				end++
			}
		}
		if at >= end {
			kept = append(kept, token)
		}
	}
	return kept
}

// scan compares the words of a text with the question, into an empty statement.
func (r *reader) scan(s *statement, text string) {
	r.tokens = withoutLinks(analysis.AppendTokens(r.tokens[:0], text), text)
	s.found, s.length = r.newFound(), len(r.tokens)
	first := len(r.hits)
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
				if m.shape&amount == 0 {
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
}
