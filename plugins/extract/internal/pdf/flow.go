package pdf

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/plugins/internal/prose"
)

type page struct {
	number     int
	paragraphs []paragraph
	// furniture is the running heads, footers and page number.
	furniture []paragraph
	unread    bool
	// wanted is false for a page that is read only as a neighbour.
	wanted bool
}

// flow writes the wanted pages. Where a sentence runs over to the next page,
// that page's furniture waits for the end of the paragraph.
func flow(text *prose.Text, pages []page) {
	setFurnitureApart(pages)
	w := writer{text, newSpelling(pages)}
	for i, p := range pages {
		if !p.wanted {
			continue
		}
		text.Section(p.number)
		before := 0
		if i > 0 && runsOver(pages[i-1], p) != nil {
			before = 1
		}
		all := slices.Concat(p.paragraphs[:before], p.furniture, p.paragraphs[before:])
		var sequel *line
		if i+1 < len(pages) {
			sequel = runsOver(p, pages[i+1])
		}
		if sequel != nil && before == len(p.paragraphs) { // one paragraph fills the page
			all = slices.Concat(p.furniture, p.paragraphs)
			if len(p.furniture) > 0 {
				text.Break(prose.Paragraph)
			}
		}
		for j, paragraph := range all {
			if j == len(all)-1 {
				w.write(paragraph.lines, sequel)
			} else {
				w.write(paragraph.lines, nil)
			}
		}
	}
}

// setFurnitureApart finds what stands at the edge of several pages, the same
// but for its numbers.
func setFurnitureApart(pages []page) {
	withoutDigits := func(p paragraph) string {
		return strings.Join(strings.FieldsFunc(p.lines[0].text, unicode.IsDigit), "")
	}
	seen := map[string]int{"": 1}
	for _, p := range pages {
		for _, paragraph := range p.paragraphs {
			if paragraph.outer {
				seen[withoutDigits(paragraph)]++
			}
		}
	}
	for i := range pages {
		p := &pages[i]
		p.paragraphs = slices.DeleteFunc(p.paragraphs, func(paragraph paragraph) bool {
			repeated := paragraph.outer && seen[withoutDigits(paragraph)] > 1
			if repeated {
				p.furniture = append(p.furniture, paragraph)
			}
			return repeated
		})
	}
}

// runsOver returns the line of next that continues the last sentence of p, if any.
func runsOver(p, next page) *line {
	if len(p.paragraphs) == 0 || len(next.paragraphs) == 0 {
		return nil
	}
	end := p.paragraphs[len(p.paragraphs)-1]
	last, first := end.lines[len(end.lines)-1], &next.paragraphs[0].lines[0]
	wrapped := end.full && last.isLong() || unicode.IsLower(firstRune(first.text))
	if !wrapped || endsSentence(last.text) || !similarSize(last, *first) || startsItem(first.text) || strings.Contains(last.text+first.text, "\t") {
		return nil
	}
	return first
}

type writer struct {
	text     *prose.Text
	spelling spelling
}

// write joins the lines of a paragraph, which sequel may continue.
func (w writer) write(lines []line, sequel *line) {
	for i, l := range lines {
		next := sequel
		if i+1 < len(lines) {
			next = &lines[i+1]
		}
		text, gap := l.text, prose.Paragraph
		if next != nil {
			text, gap = w.join(text, next.text)
		}
		for cell, rest, more := "", text, true; more; {
			cell, rest, more = strings.Cut(rest, "\t")
			w.text.Write(cell)
			if more {
				w.text.Cell()
			}
		}
		w.text.Break(gap)
	}
}

// join returns a line as it reads when next follows, and the gap between them.
func (w writer) join(text, next string) (string, prose.Gap) {
	if head, tail, ok := brokenWord(text, next); ok && w.spelling.isOneWord(head, tail) {
		return strings.TrimRight(text, hyphens), prose.None
	}
	// A line may also break after a dash or a slash that has no space around it,
	// and before a long dash.
	stem := strings.TrimRight(text, hyphens+"–—/")
	closeAfter := stem != text && unicode.In(lastRune(stem), unicode.Letter, unicode.Digit, unicode.Pe)
	closeBefore := strings.HasPrefix(next, "—") && !strings.HasPrefix(next, "— ")
	if closeAfter || closeBefore || unspaced(lastRune(text)) || unspaced(firstRune(next)) {
		return text, prose.None
	}
	return text, prose.Space
}
