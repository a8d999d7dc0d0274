package answer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// piece is a sentence of a passage, with what its layout shows. Only Markdown
// marks headings and tables, so in plain and extracted text they are known by
// their shape.
type piece struct {
	sentence.Sentence
	text string
	// bare is whether it is a whole line that ends without punctuation, and
	// label whether it also has the shape of a heading.
	bare, label bool
	// tabs part the cells of a row.
	tabs int
	// parted is whether a blank line comes before it, and listed whether it
	// follows a lead-in or another item of a list.
	parted, listed bool
	// led is whether its list has a lead-in or a heading.
	led bool
	// code is whether it is in a fenced block, and anew whether it opens that or
	// follows a rule.
	code, anew bool

	// level is that of a heading, from 1, and otherwise zero.
	level int
	// leads is whether it opens a list or names the columns of a table.
	leads bool
	// completed is whether its span takes in what it leads into.
	completed bool
	// silent is whether it answers nothing by itself.
	silent bool
}

// lowestLevel is for a question, and for a heading that no markup ranks.
const lowestLevel = sentence.Levels + 1

// layOut returns the pieces of a text, reusing the room of others.
func layOut(pieces []piece, text string) []piece {
	pieces, text = pieces[:0], sentence.WithLineFeeds(text)
	var outline sentence.Outline
	settings := frontMatter(text)
	for s, ok := outline.Next(text); ok; s, ok = outline.Next(text) {
		if s.Lead < settings {
			continue
		}
		p := piece{Sentence: s, text: text[s.Span[0]:s.Span[1]], parted: outline.Parted, code: outline.Code, anew: outline.Anew}
		if !p.code && text[s.Span[1]-1] != '.' && !sentence.Stopped(p.text) && s.FillsLine(text) {
			p.bare, p.label, p.tabs = true, s.Kind != sentence.Row && isLabel(p.text), strings.Count(p.text, "\t")
		}
		pieces = append(pieces, p)
	}
	var none piece
	for i := range pieces {
		before, after := &none, &none
		if i > 0 {
			before = &pieces[i-1]
		}
		if i+1 < len(pieces) {
			after = &pieces[i+1]
		}
		pieces[i].interpret(text, before, after)
	}
	for i := range pieces {
		if p := &pieces[i]; p.leads && p.Kind != sentence.Row && p.tabs == 0 {
			p.complete(text, pieces[i+1:])
		}
	}
	for i := len(pieces) - 1; i >= 0 && len(pieces) > 1; i-- {
		const menuEntry = 24 // bytes
		switch p := &pieces[i]; {
		case p.level > 0 || p.led || !p.label || p.Kind != sentence.Prose:
		case !p.listed && i+1 < len(pieces) && pieces[i+1].level == lowestLevel && pieces[i+1].silent:
			p.level, p.silent = lowestLevel-1, true // a title above a heading
		case len(p.text) <= menuEntry && strings.Count(p.text, " ") < 3:
			p.silent = true
		}
	}
	return pieces
}

// frontMatter returns the size of the settings that open a Markdown file. A
// passage may lack the line that starts them.
func frontMatter(text string) int {
	size := 0
	for line := range strings.Lines(text) {
		key, _, isSetting := strings.Cut(line, ":")
		switch rule := strings.TrimSpace(line) == "---"; {
		case rule && size > 0:
			return size + len(line)
		case !rule && line[0] != ' ' && line[0] != '-' && (!isSetting || line[0] < 'a' || strings.Contains(key, " ")):
			return 0
		}
		size += len(line)
	}
	return 0
}

// fullLeadIn is the number of bytes from which a sentence that ends in a colon
// says something by itself.
const fullLeadIn = 48

func (p *piece) interpret(text string, before, after *piece) {
	goesOn := before.listed && (before.bare && p.tabs == before.tabs || strings.HasSuffix(before.text, ";") || strings.HasSuffix(before.text, ","))
	alike := p.Kind == sentence.Item && before.Kind == sentence.Item || p.bare && before.bare && p.tabs == before.tabs
	p.listed = before.leads || goesOn || alike && before.level == 0
	p.led = before.leads || before.level > 0 || before.led && p.listed
	switch {
	case strings.HasPrefix(p.text, "<!--"):
		p.silent = true
	case p.code:
		p.listed = before.leads || before.code && before.listed
	case p.text[len(p.text)-1] == '.' && p.Kind != sentence.Heading: // most are
	case sentence.Asks(p.text):
		// In a list of questions and answers, a question serves as a heading.
		p.level, p.silent, p.listed = lowestLevel, true, false
	case p.Kind == sentence.Heading:
		p.level, p.silent, p.listed = p.Level(text), true, false
	case pointsElsewhere(p.text):
		p.silent = true
	case sentence.HeadsTable(text, p.Sentence):
		p.leads, p.silent = true, true
	case p.tabs > 0 && before.tabs == 0 && after.tabs == p.tabs && !strings.ContainsFunc(p.text, unicode.IsDigit):
		// A table of two columns may have no head.
		p.leads, p.silent = true, p.tabs > 1
	case p.Kind == sentence.Item && p.bare && after.Kind == sentence.Prose && !after.code && after.parted && text[after.Lead-1] == ' ':
		// The indented paragraph under an item describes it.
		p.Span[1], p.completed = after.Span[1], true
	case strings.HasSuffix(p.text, ":"):
		p.leads, p.silent = true, len(p.text) < fullLeadIn
	case !p.label || before.leads || sentence.Asks(before.text) || after.text == "" || after.Kind == sentence.Heading:
	case p.Kind == sentence.Item && (after.Kind == sentence.Item || !unicode.IsDigit(rune(text[p.Lead]))):
	case !after.bare || after.Kind != p.Kind || !after.label && (len(after.text) > 2*len(p.text) || strings.ContainsAny(after.text, ":\t")):
		// The last item of a list looks the same, so that one may be quoted too.
		p.level, p.silent, p.listed = lowestLevel, !p.listed, false
	case after.label && before.text != "" && !before.bare && before.level == 0:
		// So does the first.
		p.level, p.listed = lowestLevel, false
	}
}

// complete extends a lead-in over the list or code that ends its sentence, if
// that is short.
func (p *piece) complete(text string, rest []piece) {
	if len(rest) == 0 {
		return
	}
	first, last, end := &rest[0], p, 0
	if !first.code && (first.Kind != sentence.Item || p.Kind == sentence.Item && first.column(text) <= p.column(text) && first.numbered(text) == p.numbered(text)) {
		return
	}
	for i := range rest {
		next := &rest[i]
		if i > 0 && !next.goesOn(text, first, last) {
			break
		}
		if last, end = next, next.Span[1]; end-p.Span[0] > sentence.LongestLed {
			return
		}
	}
	if last.code {
		end = sentence.PastFence(text, end)
	}
	p.Span[1], p.silent, p.completed = end, false, true
}

// goesOn reports whether a piece is more of the list or code from first to last.
func (p *piece) goesOn(text string, first, last *piece) bool {
	if inBlock := p.code && !p.anew; inBlock || first.code {
		return inBlock
	}
	switch deeper := p.column(text) - first.column(text); {
	case p.code:
		return deeper > 0 || last.leads
	case p.anew || p.Kind == sentence.Heading:
		return false
	case p.Kind == sentence.Item:
		return deeper > 0 || deeper == 0 && (p.numbered(text) == first.numbered(text) || !p.parted && first.numbered(text))
	default:
		return deeper > 0 || !p.parted && p.level == 0
	}
}

// column returns how many bytes stand before a piece on its line.
func (p *piece) column(text string) int {
	return p.Lead - 1 - strings.LastIndexByte(text[:p.Lead], '\n')
}

func (p *piece) numbered(text string) bool { return strings.ContainsAny(text[p.Lead:p.Span[0]], ".)") }

// term returns what a row, an item or a definition is about, where its first
// cell, or quotes or emphasis by its second word, set that apart.
func (p *piece) term() string {
	const marks = "|`*\""
	text := p.text
	if p.tabs == 0 {
		if strings.IndexByte(marks, text[0]) < 0 {
			_, text, _ = strings.Cut(text, " ")
		}
		if p.code || text == "" || strings.IndexByte(marks, text[0]) < 0 {
			return ""
		}
		text = strings.TrimLeft(text, marks+" ")
	}
	return text[:max(strings.IndexAny(text, marks+"\t(="), 0)]
}

// isLabel reports whether a line is short and gives no figure or value. It may
// start with the number of a clause.
func isLabel(line string) bool {
	const mostWords, mostCharacters, mostUnspaced = 8, 64, 24
	words := strings.TrimLeft(strings.TrimPrefix(line, "§"), "0123456789.)*_ \t")
	first, _ := utf8.DecodeRuneInString(words)
	spaces, characters := 0, 0
	for _, r := range words {
		if characters++; r == ' ' {
			spaces++
		}
		if spaces == mostWords || characters > mostCharacters || first >= 0xE00 && characters > mostUnspaced ||
			r == ':' || r == '：' || r == '=' || r == '@' || r == '\t' || (r <= '9' || r >= utf8.RuneSelf) && unicode.IsDigit(r) {
			return false
		}
	}
	return words != "" && !unicode.IsLower(first)
}

// pointsElsewhere is true of an entry in a table of contents.
func pointsElsewhere(text string) bool {
	return text[0] == '[' && text[len(text)-1] == ')' && strings.Count(text, "](#") == 1 ||
		text[len(text)-1] <= '9' && (strings.Contains(text, ".....") || strings.Contains(text, ". . . . ."))
}

// titleOf returns what names a piece of evidence as a whole.
func titleOf(evidence *abi.Evidence) string {
	if name := analysis.FileName(evidence.DocID); name != "" {
		return evidence.Title + " " + name
	}
	return evidence.Title
}
