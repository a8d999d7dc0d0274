package docx

import "github.com/spanseal/spanseal/plugins/internal/prose"

// body writes the paragraphs of a part as they stream by.
type body struct {
	text   *prose.Text
	styles map[string]style

	paragraph, run style
	inRun, inText  bool
	started        bool // the paragraph has had a run
	// skipping counts the open elements of one that is left out.
	skipping int
}

// leftOut covers deleted text, former formatting, the second copy of a drawing
// and reading aids.
func leftOut(element string) bool {
	switch element {
	case "del", "moveFrom", "rPrChange", "pPrChange", "Fallback", "rt":
		return true
	}
	return false
}

func (b *body) start(element string, a attributes) {
	if b.skipping > 0 || leftOut(element) {
		b.skipping++
		return
	}
	switch element {
	case "p":
		b.paragraph, b.started, b.inRun = style{}, false, false
		b.text.Break(prose.Paragraph)
	case "pStyle":
		b.paragraph = b.styles[a.value()]
	case "outlineLvl":
		b.paragraph.heading = isHeadingLevel(a.value())
	case "tr":
		b.text.Row()
	case "tc":
		b.text.Cell()
	case "r":
		if b.paragraph.heading && !b.started {
			b.text.Section(0)
		}
		b.run, b.inRun, b.started = b.paragraph, true, true
	default:
		if b.inRun {
			b.startInRun(element, a)
		}
	}
}

func (b *body) startInRun(element string, a attributes) {
	switch element {
	case "rStyle":
		b.run = b.styles[a.value()]
	case "vanish":
		b.run.hidden = isOn(a.value())
	case "strike", "dstrike":
		b.run.hidden = b.run.hidden || isOn(a.value())
	case "vertAlign":
		b.run.raised = a.value() == "superscript"
	case "t":
		b.inText = true
	case "tab", "ptab":
		b.text.Break(prose.Space)
	case "br", "cr":
		b.text.Break(prose.Line)
	case "noBreakHyphen":
		b.write("-")
	case "sym":
		b.write("\uFFFD") // a code in a symbol font, which may be a sign that matters
	}
}

func (b *body) end(element string) {
	if b.skipping > 0 {
		b.skipping--
		return
	}
	switch element {
	case "t":
		b.inText = false
	case "r":
		b.inRun = false
	case "tr":
		b.text.Row()
	case "p":
		if b.paragraph.heading && b.started {
			b.text.Heading()
		}
		b.paragraph = style{}
		b.text.Break(prose.Paragraph)
	}
}

func (b *body) characters(text string) {
	if b.inText {
		b.write(text)
	}
}

func (b *body) write(words string) {
	if b.run.raised {
		words = prose.Raise(words)
	}
	if !b.run.hidden {
		b.text.Write(words)
	}
}
