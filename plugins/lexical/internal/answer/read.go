package answer

import (
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/layout"
)

// Reading is the evidence for a question, as the model sees it.
type Reading struct {
	// Units are in the order of the evidence.
	Units []Unit

	scanner
	in        abi.ReasonInput
	passages  []passage
	sentences []abi.Span
}

// passage is a piece of evidence that has been read.
type passage struct {
	layout.Page
	// found is for its text and all that governs it, and title for the name of its document.
	found, title found
	// blocks has an entry for each of the page's.
	blocks []block
	// first and end give its units.
	first, end int
}

// block is what has been found in a block and above it.
type block struct {
	found
	frame
	// below is the frame of the blocks that it governs.
	below frame
}

// frame is what has been found in all that governs a text.
type frame struct {
	// all includes the title and the headings. lead is for the rest: lead-ins,
	// items, terms, table heads and questions.
	all, lead found
	// section is the text of the nearest heading.
	section string
	// topic is the words of the nearest heading or term, or the first cell of a row.
	topic *wording
}

// Read compares the evidence with the question.
func Read(in abi.ReasonInput) *Reading {
	asked := newSubject(in.Question, in.Notes)
	r := &Reading{in: in, scanner: newScanner(asked)}
	if len(asked.stems) == 0 {
		return r
	}
	const usualSentence = 128 // bytes
	expected := 0
	for i := range in.Evidence {
		expected += len(in.Evidence[i].Text)/usualSentence + len(in.Evidence[i].Outline)/2 + 1
	}
	r.passages, r.Units = make([]passage, len(in.Evidence)), make([]Unit, 0, expected)
	for i := range in.Evidence {
		r.readPassage(i)
	}
	r.weigh(r.passages)
	r.describeUnits()
	return r
}

func (r *Reading) readPassage(number int) {
	evidence, p := &r.in.Evidence[number], &r.passages[number]
	p.Page, p.first = layout.New(evidence.Text, evidence.Outline), len(r.Units)
	p.title = r.scan(abi.Heading, evidence.Title+" "+analysis.FileName(evidence.DocID)).found
	p.found, p.blocks = r.union(p.title), make([]block, len(p.Blocks))
	top := frame{all: p.title, lead: r.union()}
	for i := range p.Blocks {
		b, own := &p.Blocks[i], &p.blocks[i]
		own.frame, own.below = top, top
		if !layout.Running(b.Kind) {
			continue
		}
		if b.Parent >= 0 && b.Parent < i {
			own.frame = p.blocks[b.Parent].below
		}
		var governing wording
		if b.Span[1] <= 0 {
			governing = r.scan(b.Kind, layout.Governing(b.Kind, visible(p.Blocks[i:])))
			own.found = governing.found
		} else {
			governing = r.readBlock(number, i)
		}
		own.below = r.under(own.frame, b.Kind, governing)
		p.found.include(own.found)
	}
	p.end = len(r.Units)
	if len(p.Text) > layout.LongestQuote {
		p.measure(r.Units[p.first:])
	}
	for i := p.first; i < p.end; i++ {
		u := &r.Units[i]
		answered := u.asks && i+1 < p.end && (r.Units[i+1].replies || r.Units[i+1].asks)
		u.Silent = answered || u.isTitle() && r.governs(i) || u.isContentsEntry()
	}
}

// visible returns the text of the first of some blocks, which lies before its
// passage, without what is withdrawn.
func visible(blocks []abi.Block) string {
	var withdrawn []abi.Span
	for i := 1; i < len(blocks) && blocks[i].Kind.Inner(); i++ {
		if blocks[i].Kind == abi.Withdrawn {
			withdrawn = append(withdrawn, blocks[i].Span.Shift(-blocks[0].Span[0]))
		}
	}
	return layout.Blank(blocks[0].Text, withdrawn)
}

// under returns the frame of what a text governs, given its own.
func (r *Reading) under(f frame, kind abi.BlockKind, w wording) frame {
	switch kind {
	case abi.Paragraph, abi.Row, abi.CodeBlock:
		return f
	case abi.Heading:
		f.section, f.topic = w.text, new(w)
	case abi.Term:
		f.lead, f.topic = r.union(f.lead, w.found), new(w)
	default:
		f.lead = r.union(f.lead, w.found)
	}
	f.all = r.union(f.all, w.found)
	return f
}

// readBlock appends the units of a block, and returns the words of the one that
// governs what stands under it.
func (r *Reading) readBlock(evidence, number int) wording {
	p := &r.passages[evidence]
	b, own, first := &p.Blocks[number], &p.blocks[number], len(r.Units)
	own.found = r.union()
	r.sentences = p.AppendSentences(r.sentences[:0], b)
	for _, span := range r.sentences {
		r.appendUnits(Unit{Evidence: evidence, Span: span, block: number, kind: b.Kind})
	}
	units := r.Units[first:]
	if len(units) == 0 {
		return wording{found: own.found}
	}
	units[0].opens, units[len(units)-1].closes = true, true
	units[0].apart = units[0].apart || first == p.first || b.Kind == abi.Heading || r.interrupted(&r.Units[first-1], &units[0])

	f := own.frame
	if b.Kind == abi.Row && number+1 < len(p.Blocks) && p.Blocks[number+1].Kind == abi.Cell {
		f.topic = new(r.scan(abi.Cell, p.Cut(p.Blocks[number+1].Span)))
	}
	for i := range units {
		u := &units[i]
		switch at := first + i; {
		case at > p.first && r.Units[at-1].asks && !u.asks && b.Kind != abi.Heading:
			// In a list of questions and answers, the question governs.
			f, u.replies = r.under(f, abi.Term, r.Units[at-1].wording), true
		case i == 1 && units[0].isLabel():
			f = r.under(f, abi.Term, units[0].wording)
		}
		u.frame = f
		own.include(u.found)
	}
	if b.Kind == abi.LeadIn {
		return units[len(units)-1].wording
	}
	return units[0].wording
}

// interrupted reports whether furniture stands between two units.
func (r *Reading) interrupted(before, after *Unit) bool {
	between := r.passages[after.Evidence].Blocks[before.block:after.block]
	return slices.ContainsFunc(between, func(b abi.Block) bool { return b.Kind == abi.Furniture })
}
