package markup

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// Plain returns the title and outline of text as people type it: paragraphs,
// headings, bullets, numbered clauses and forms.
func Plain(text []byte) (title string, blocks abi.Outline) {
	p := newPlain(text)
	p.linesEndBlocks = true
	return p.read()
}

// A rule adds the block with which the lines start, if that is of its kind, and
// returns how many lines it took.
type rule func(lines []line) int

type plain struct {
	*document
	// underlines holds the styles of heading in the order of their ranks.
	underlines []string
	// numbered holds the open headings that are implied by their numbers.
	numbered []clause
}

func newPlain(text []byte) *plain { return &plain{document: newDocument(text)} }

// read tries a format's own rules before those of all plain text.
func (p *plain) read(own ...rule) (string, abi.Outline) {
	rules := append(own, p.underlined, p.prefixed, p.grid, p.ruler, p.choices, p.impliedHeading, p.running)
	for lines := p.lines(); len(lines) > 0; {
		for _, try := range rules {
			if count := try(lines); count > 0 {
				lines = lines[count:]
				break
			}
		}
	}
	return p.finish("")
}

// lines returns those that are not blank.
func (p *plain) lines() []line {
	lines := make([]line, 0, bytes.Count(p.text, []byte("\n"))+1)
	start, afterGap := 0, true
	for text := range bytes.Lines(p.text) {
		l := p.line(start, start+len(text))
		l.afterGap = afterGap
		afterGap = l.Len() == 0
		if !afterGap {
			lines = append(lines, l)
		}
		start += len(text)
	}
	return lines
}

// while counts the first line, and those after it for as long as they pass a test.
func while(lines []line, test func(line) bool) int {
	count := 1
	for count < len(lines) && test(lines[count]) {
		count++
	}
	return count
}

// running adds the lines up to a blank one, or to one that is markup.
func (p *plain) running(lines []line) int {
	count := while(lines, func(l line) bool { return !l.afterGap && !p.isRuler(l) && !p.isMarkup(l) })
	if count > 1 && count < len(lines) && p.isUnderlined(lines[count-1], lines[count]) {
		count--
	}
	// A clause ends the heading that has the number before its own.
	if c, ok := p.clause(lines[0]); ok && p.followsHeading(c) {
		p.blocks.EndSection(numberedRank(c))
		p.open, p.numbered = p.open[:0], p.numbered[:slices.IndexFunc(p.numbered, c.follows)]
	}
	p.prose(lines[:count], 0)
	return count
}

func (p *plain) followsHeading(c clause) bool {
	return slices.ContainsFunc(p.numbered, c.follows) && !slices.ContainsFunc(p.open, c.follows)
}

func numberedRank(c clause) int { return impliedRank + 1 + c.parts }

func (p *plain) isMarkup(l line) bool {
	text := p.at(l.Span)
	return hasPrefix(text, ".. ") || hasPrefix(text, "|===") || hasPrefix(text, "+--")
}

// isRuler reports whether a line is one sign, repeated.
func (p *plain) isRuler(l line) bool {
	text := p.at(l.Span)
	return len(text) >= 3 && strings.IndexByte("=-~^*#+_\"'`./", text[0]) >= 0 && bytes.Count(text, text[:1]) == len(text)
}

func (p *plain) ruler(lines []line) int {
	if !p.isRuler(lines[0]) {
		return 0
	}
	p.add(abi.Furniture, lines[0].Span, 0)
	return 1
}

// isUnderlined reports whether the second line underlines the first.
func (p *plain) isUnderlined(words, under line) bool {
	if under.afterGap || !p.isRuler(under) || p.isRuler(words) || words.Len() > 200 || hasSuffix(p.at(words.Span), " *") {
		return false
	}
	// A longer line may be ruled off, or lie above a blank to fill in.
	width := utf8.RuneCount(p.at(words.Span))
	return under.Len() >= width-3 && under.Len() <= 2*width+3 ||
		words.afterGap && !bytes.ContainsAny(p.text[words.Span[1]-1:words.Span[1]], ".:") && p.text[under.Span[0]] != '_'
}

// underlined ranks headings as reStructuredText does, by when their style first appears.
func (p *plain) underlined(lines []line) int {
	over := 0
	if len(lines) > 2 && p.isRuler(lines[0]) && !lines[1].afterGap && !lines[2].afterGap && bytes.Equal(p.at(lines[0].Span), p.at(lines[2].Span)) {
		over = 1
	} else if len(lines) < 2 || !p.isUnderlined(lines[0], lines[1]) {
		return 0
	}
	style := string(p.at(lines[over+1].Span)[:over+1])
	if !slices.Contains(p.underlines, style) {
		p.underlines = append(p.underlines, style)
	}
	p.heading(lines[over].Span, min(slices.Index(p.underlines, style)+1, impliedRank-1))
	return over + 2
}

// prefixed reads "== Heading" and "## Heading" on a line by itself.
func (p *plain) prefixed(lines []line) int {
	text := p.at(lines[0].Span)
	if text[0] != '=' && text[0] != '#' || !lines[0].afterGap {
		return 0
	}
	sign := string(text[:1])
	rank := leading(text, sign)
	isComment := sign == "#" && len(lines) > 1 && !lines[1].afterGap && p.text[lines[1].Span[0]] == '#'
	if rank >= impliedRank || !hasPrefix(text[rank:], " ") || isComment {
		return 0
	}
	start := lines[0].Span[0]
	p.heading(p.trim(abi.Span{start + rank, start + max(rank, len(bytes.TrimRight(text, sign)))}), rank)
	return 1
}

func (p *plain) heading(span abi.Span, rank int) {
	p.open = p.open[:0]
	p.numbered = slices.DeleteFunc(p.numbered, func(c clause) bool { return numberedRank(c) >= rank })
	p.add(abi.Heading, span, rank)
}

// impliedHeading reads a short line that stands alone above what it names:
// "4.2 Payment", "TERMS AND CONDITIONS" or "Parking rules".
func (p *plain) impliedHeading(lines []line) int {
	first := lines[0]
	if len(lines) < 2 || !first.afterGap || !lines[1].afterGap || first.Len() > 80 {
		return 0
	}
	text, rank := p.at(first.Span), impliedRank+1
	c, numbered := p.clause(first)
	if numbered {
		next, _ := p.clause(lines[1])
		inList := next.follows(c) || slices.ContainsFunc(p.open, c.follows)
		if inList || c.symbols != "1" && c.symbols != "I" || c.brackets > 0 {
			return 0
		}
		text, rank = bytes.TrimSpace(text[c.size:]), numberedRank(c)
	}
	initial, _ := utf8.DecodeRune(text)
	last, _ := utf8.DecodeLastRune(text)
	if !unicode.IsUpper(initial) || loneKind(text) != "" || bytes.ContainsAny(text, ":=@") {
		return 0
	}
	words := bytes.Fields(text)
	inCapitals := !bytes.ContainsFunc(text, unicode.IsLower)
	isName := unicode.IsLetter(last) || last == ')' && numbered
	switch {
	case numbered && (isName && len(words) <= 8 || isTitleCase(words) && (last == '.' || isName)):
	case numbered || !isName || bytes.ContainsAny(text, "0123456789") || !p.startsBody(lines[1:]):
		return 0
	case inCapitals:
		rank = impliedRank
	case len(words) > 4 && !isTitleCase(words) || bytes.Contains(text, []byte(",")):
		return 0
	}
	p.heading(first.Span, rank)
	if numbered {
		p.numbered = append(p.numbered, c)
	}
	return 1
}

// startsBody reports whether the lines start with an item or a sentence.
func (p *plain) startsBody(lines []line) bool {
	text := p.at(spanOf(lines[:while(lines, func(l line) bool { return !l.afterGap })]))
	return p.startsItem(lines[0]) || bytes.ContainsAny(text[len(text)-1:], ".:?!") || len(text) > 80
}

// isTitleCase lets only short words, such as "of", start in lower case.
func isTitleCase(words [][]byte) bool {
	lower := 0
	for _, word := range words {
		if initial, _ := utf8.DecodeRune(word); unicode.IsLower(initial) {
			lower++
			if len(word) > len("with") {
				return false
			}
		}
	}
	return 2*lower < len(words)
}

var opposites = [][2]string{
	{"yes", "no"}, {"true", "false"}, {"agree", "disagree"}, {"ja", "nein"}, {"ja", "nee"}, {"ja", "nej"},
	{"oui", "non"}, {"sí", "no"}, {"sì", "no"}, {"sim", "não"}, {"tak", "nie"}, {"да", "нет"}, {"是", "否"},
}

// choices reads a question of a form whose boxes were lost when it was saved as
// text. It offers both "Yes" and "No", so neither is an answer.
func (p *plain) choices(lines []line) int {
	if len(lines) < 3 || lines[1].Len() > 10 || lines[2].Len() > 10 {
		return 0
	}
	first, second := strings.ToLower(string(p.at(lines[1].Span))), strings.ToLower(string(p.at(lines[2].Span)))
	if !slices.Contains(opposites, [2]string{first, second}) && !slices.Contains(opposites, [2]string{second, first}) {
		return 0
	}
	count := 2 + while(lines[2:], func(l line) bool {
		return l.Len() <= 20 && !bytes.ContainsAny(p.at(l.Span), ".:?")
	})
	level := p.under(lines[0].column, 0)
	p.add(abi.LeadIn, lines[0].Span, level)
	for _, choice := range lines[1:count] {
		p.add(abi.Field, choice.Span, level)
	}
	return count
}
