package webpage

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/symbols"
)

// lineStart is the value of last after a line break.
const lineStart = '\n'

// holder collects words that are written later, or more than once.
type holder struct {
	words []byte
	// gap waits for the next word.
	gap string
}

func (w *walker) hold() { w.held = append(w.held, &holder{}) }

func (w *walker) release() string {
	words := w.held[len(w.held)-1].words
	w.held = w.held[:len(w.held)-1]
	return string(words)
}

func (h *holder) write(words string, blank bool) {
	if h.gap != "" {
		if blank {
			return
		}
		// Two blocks in one cell must not read as one phrase, or one number.
		before := strings.TrimRightFunc(string(h.words[max(len(h.words)-16, 0):]), unicode.IsSpace)
		next := strings.TrimSpace(words)[0]
		if before != "" {
			h.words = h.words[:max(len(h.words)-16, 0)+len(before)]
			last := before[len(before)-1]
			if isDigit(last) && isDigit(next) || h.gap == ";" && !strings.ContainsRune(".,;:!?", rune(last)) {
				h.words = append(h.words, ';')
			}
		}
		h.words, h.gap = append(h.words, ' '), ""
	}
	h.words = append(h.words, words...)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// text writes words of the open element, if a reader sees them.
func (w *walker) text(words string) {
	f := w.top()
	if f.look.Unseen() {
		// Spaces still part the words around them.
		if !f.look.Absent && strings.ContainsAny(words, " \n") {
			w.write(" ")
		}
		return
	}
	if f.table != nil && !f.look.Bold && strings.TrimSpace(words) != "" {
		f.table.row.hasPlainWords = true
	}
	if f.look.Font != "" {
		words = symbols.Named(f.look.Font).Decode(words)
	}
	if !f.look.Preformatted {
		w.write(words)
		return
	}
	for line := range strings.Lines(words) {
		words, ended := strings.CutSuffix(line, "\n")
		w.write(words)
		if ended {
			w.lineBreak()
		}
	}
}

// generated writes the text of ::before or ::after, unless it is an ornament.
func (w *walker) generated(words string, before bool) {
	if !strings.ContainsFunc(words, func(r rune) bool {
		return unicode.In(r, unicode.L, unicode.N, unicode.Sc) || strings.ContainsRune("%,;:-−☐☑☒✓✔✗✘", r)
	}) || strings.Trim(words, " -") == "" && w.open == "" {
		return
	}
	if before && w.open == "" && len(w.held) == 0 {
		words += " " // a margin parts a clause's number from its text
	}
	w.text(words)
}

func (w *walker) write(words string) {
	blank := strings.TrimSpace(words) == ""
	if !blank {
		w.last = max(words[len(words)-1], ' ')
	}
	switch {
	case len(w.held) > 0:
		w.held[len(w.held)-1].write(words, blank)
	case w.open != "":
		w.Text.Write(words)
	case !blank:
		w.startBlock()
		w.Text.Write(words)
	}
}

func (w *walker) startBlock() {
	f := w.top()
	kind, level, number := cmp.Or(f.kind, abi.Paragraph), f.level, ""
	if f.item != nil && !f.item.started {
		w.startEmpty(f.item.outer)
		kind, number, f.item.started = cmp.Or(f.kind, abi.Item), f.item.number, true
	}
	if kind == abi.Heading {
		level = f.rank
	}
	w.Text.Start(kind, level)
	w.Text.Write(number)
	w.open = kind
}

// startEmpty writes the numbers of items that start with a list or a table.
func (w *walker) startEmpty(it *item) {
	if it == nil || it.started {
		return
	}
	w.startEmpty(it.outer)
	it.started = true
	w.Text.Start(cmp.Or(w.top().kind, abi.Item), it.level)
	w.Text.Write(it.number)
}

// part does at either end of an element what keeps it apart from its neighbours.
// The top frame is its parent's.
func (w *walker) part(f *frame) {
	outer := w.top().kind
	switch {
	case f.isBlock && outer != abi.Heading && outer != abi.Term:
		w.endBlock()
	case f.isBlock || f.isBox:
		w.write(" ")
	}
}

func (w *walker) endBlock() {
	if len(w.held) > 0 {
		w.held[len(w.held)-1].gap = ";"
	} else {
		w.open = ""
	}
}

// lineBreak ends a line. An empty line ends a paragraph.
func (w *walker) lineBreak() {
	switch {
	case len(w.held) > 0:
		h := w.held[len(w.held)-1]
		h.gap = cmp.Or(h.gap, " ")
	case w.open == abi.Heading:
		w.write(" ")
	case w.last == lineStart && w.open != abi.CodeBlock:
		w.endBlock()
	case w.open != "":
		w.Text.LineBreak()
	}
	w.last = lineStart
}
