package answer

import (
	"strings"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/layout"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// Unit is the least that is quoted: a sentence, a row or a block of code.
type Unit struct {
	Evidence int
	abi.Span
	Rank [rankFeatures]float64
	// Silent is whether it only introduces other units, as a heading does.
	Silent bool

	wording
	frame
	// chars is its span in characters, if its passage is too long to be shown whole.
	chars abi.Span
	block int
	kind  abi.BlockKind
	// opens and closes say whether it is the first and the last of its block.
	opens, closes bool
	// partial is whether it is only part of a sentence, which is too long or
	// has withdrawn words.
	partial bool
	// apart is whether no quote may join it to the unit before.
	apart bool
	// asks is whether it is a question, and replies whether it is the first after one.
	asks, replies bool
}

// appendUnits appends a sentence, in parts if it has withdrawn words or is too
// long to be shown.
func (r *Reading) appendUnits(u Unit) {
	p, whole := &r.passages[u.Evidence], u.Span
	block, text := &p.Blocks[u.block], p.Cut(whole)
	if lead := p.Cut(abi.Span{block.Span[0], whole[0]}); u.kind == abi.Item && len(lead) <= len("99. ") {
		text = p.Cut(abi.Span{block.Span[0], whole[1]}) // a clause is asked for by its number
	}
	short := len(text) <= layout.LongestQuote || breadth(text) <= layout.LongestQuote
	for start := whole[0]; start < whole[1]; {
		u.Span, u.apart = p.unbroken(abi.Span{start, whole[1]})
		if !short {
			size, _ := layout.Fit(p.Cut(u.Span), layout.LongestQuote/3)
			u.Span[1] = u.Span[0] + size
			text = p.Cut(u.Span)
		}
		start, u.Span = u.Span[1], p.Trim(u.Span)
		if u.Len() == 0 {
			continue
		}
		u.wording, u.asks = r.scan(u.kind, text), u.kind != abi.CodeBlock && sentence.Asks(text)
		u.partial = u.Span != whole || p.cutsShort(block, whole)
		r.Units = append(r.Units, u)
	}
}

// unbroken returns the first stretch of a span that is not withdrawn, and whether
// anything withdrawn stands between that and the stretch that it last returned.
func (p *passage) unbroken(span abi.Span) (stretch abi.Span, skipped bool) {
	for ; len(p.Withdrawn) > 0 && p.Withdrawn[0][0] <= span[0]; p.Withdrawn = p.Withdrawn[1:] {
		span[0], skipped = min(max(span[0], p.Withdrawn[0][1]), span[1]), true
	}
	if len(p.Withdrawn) > 0 {
		span[1] = min(span[1], p.Withdrawn[0][0])
	}
	return span, skipped
}

// cutsShort reports whether the passage plainly has only part of a sentence or a row.
func (p *passage) cutsShort(block *abi.Block, span abi.Span) bool {
	goesOn := block.Span[1] > len(p.Text) && span[1] >= len(strings.TrimRight(p.Text, " \n"))
	if block.Kind == abi.Row || block.Kind == abi.CodeBlock {
		return goesOn || block.Span[0] < 0
	}
	return goesOn && !sentence.Stopped(p.Cut(span))
}

// breadths gives how many characters a byte counts for. A character of Han says
// about as much as three of an alphabet.
var breadths = func() (table [256]uint8) {
	for b := range table {
		if 0xE4 <= b && b <= 0xE9 {
			table[b] = 3
		} else if utf8.RuneStart(byte(b)) {
			table[b] = 1
		}
	}
	return table
}()

func breadth(text string) (n int) {
	for i := range len(text) {
		n += int(breadths[text[i]])
	}
	return n
}

// measure sets the units' places in characters.
func (p *passage) measure(units []Unit) {
	counted, chars := 0, 0
	for i := range units {
		u := &units[i]
		start := chars + breadth(p.Cut(abi.Span{counted, u.Span[0]}))
		counted, chars = u.Span[1], start+breadth(p.Cut(u.Span))
		u.chars = abi.Span{start, chars}
	}
}

// leads reports whether a unit says little without what follows it.
func (u *Unit) leads() bool {
	if !u.closes || u.kind == abi.CodeBlock {
		return false
	}
	announces := u.kind == abi.LeadIn && (strings.Contains(u.text, "following") || !sentence.Stopped(u.text) && u.novel&number == 0)
	return announces || strings.HasSuffix(strings.TrimRight(u.text, "*_"), ":")
}

// canEndAnswer reports whether a unit can be the end of an answer.
func (u *Unit) canEndAnswer() bool {
	return !u.partial && !u.asks && !u.isTitle() && !u.leads() && !u.isStray() && !strings.Contains(u.text, "____")
}

// isStray reports whether a unit is a word or two on a line of their own, like the
// options of a blank form and the entries of a menu.
func (u *Unit) isStray() bool {
	return (u.kind == abi.Paragraph || u.kind == abi.Field) && u.length <= 2 && u.novel&number == 0 &&
		!sentence.Stopped(u.text) && !strings.ContainsAny(u.text, ":[☐☑☒✓✔✗✘")
}

// longestLabel is the most words in a text that names something and says nothing of it.
const longestLabel = 5

// isLabel reports whether the first sentence of a block is its title, as in a
// contract's clauses: it is set in bold or the like, or its last word has a capital.
func (u *Unit) isLabel() bool {
	if u.length > longestLabel+2 {
		return false
	}
	last := u.text[strings.LastIndexByte(u.text, ' ')+1:]
	return strings.ContainsAny(last, "*_>") || u.length <= longestLabel && shapeOf(last) == capital && !strings.Contains(u.text, " is ")
}

// isContentsEntry reports whether a unit is only a link within its document, as in a table
// of contents.
func (u *Unit) isContentsEntry() bool {
	return u.opens && u.closes && u.text[0] == '[' && u.text[len(u.text)-1] == ')' && strings.Count(u.text, "]") == 1 && strings.Contains(u.text, "](#")
}

// isTitle reports whether a unit is of a kind that names what follows it.
func (u *Unit) isTitle() bool {
	return u.kind == abi.Heading || u.kind == abi.TableHead || u.kind == abi.Term
}
