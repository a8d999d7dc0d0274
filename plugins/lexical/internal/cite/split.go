package cite

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// statement is a sentence of an answer that claims something.
type statement struct {
	span abi.Span
	// written has the sentence as it stands, and as it was at each step from there
	// to text, which stands alone. A source may have any of them.
	written []string
	text    string
	// leansBack means that what is written needs the statement before it.
	leansBack bool
	// topic is the label or the title that it stands under, and that text leaves out.
	topic string
	// marked are the sources that it names.
	marked []string
}

// split returns the statements of an answer in plain text or Markdown.
func split(answer string, reader markReader) (statements []statement) {
	text, marks := reader.cut(answer)
	sentences := grounding.Sentences(&abi.Evidence{Text: boldAsHeadings(text)})
	var before string
	for i, s := range sentences {
		var next *grounding.Sentence
		if i+1 < len(sentences) {
			next = &sentences[i+1]
		}
		made := statement{span: s.Span}
		marks = made.takeMarks(answer, marks, next)
		if listsSource(answer, s, made) || !made.word(s, next) {
			continue
		}
		own := made.text
		made.leansBack = before != "" && leansBack(own)
		if made.leansBack {
			made.text = resolved(own, before)
		}
		// A chain of pronouns keeps its first antecedent, and does not grow.
		if !made.leansBack || !strings.HasSuffix(made.text, own) {
			before = made.text
		}
		statements = append(statements, made)
	}
	return statements
}

// boldAsHeadings rewrites each line that is only a bold title, keeping its length.
func boldAsHeadings(text string) string {
	var rewritten strings.Builder
	for line := range strings.Lines(strings.TrimRight(text, " \r\n")) {
		title, opens := strings.CutPrefix(line, "**")
		title, rest, closes := strings.Cut(title, "**")
		if opens && closes && strings.TrimSpace(rest) == "" && strings.HasSuffix(rest, "\n") && title != "" && !sentence.Stopped(title) {
			line = "# " + title + "  " + rest
		}
		rewritten.WriteString(line)
	}
	return rewritten.String()
}

// takeMarks takes those that stand before the next sentence, unless they open its
// line, and returns the rest.
func (s *statement) takeMarks(answer string, marks []mark, next *grounding.Sentence) []mark {
	for len(marks) > 0 {
		m := marks[0]
		if next != nil && m.span[0] >= s.span[1] {
			inNext := m.span[0] >= next.Span[0]
			if inNext || strings.Contains(answer[s.span[1]:m.span[0]], "\n") && !strings.Contains(answer[m.span[0]:next.Span[0]], "\n") {
				break
			}
		}
		s.marked, marks = append(s.marked, m.names...), marks[1:]
		s.span = abi.Span{min(s.span[0], m.span[0]), max(s.span[1], m.span[1])}
	}
	return marks
}

// listsSource finds a line such as "[1] leave.md", or "Source: leave.md".
func listsSource(answer string, s grounding.Sentence, made statement) bool {
	label, rest, _ := strings.Cut(s.Text, ":")
	underTitle := len(s.Frame) > 0 && isBibliography(s.Frame[len(s.Frame)-1])
	defined := made.span[0] < s.Span[0] && (made.span[0] == 0 || answer[made.span[0]-1] == '\n') && strings.HasPrefix(s.Text, ":")
	return isBibliography(label) && !isSentence(strings.TrimSpace(rest)) || underTitle && !isSentence(s.Text) || defined
}

// word fills in what a sentence states, and reports whether it states anything.
func (s *statement) word(read grounding.Sentence, next *grounding.Sentence) bool {
	text := tidy(read.Text)
	switch {
	case read.Kind == abi.CodeBlock:
		s.text, s.written = read.Text, []string{read.Text}
		return true
	case read.Kind == abi.TableHead && next != nil && next.Kind == abi.Row:
		return false
	case read.Kind == abi.Heading && next != nil && isTitle(text):
		return false
	}
	bare := withoutOpening(text)
	governs := next != nil && len(next.Frame) > len(read.Frame) && read.Kind != abi.Heading
	leads := governs || next != nil && strings.HasSuffix(text, ":")
	if isCourtesy(bare) || leads && pointsAhead(bare) || governs && needsLead(bare, next) {
		return false
	}
	if label, _, _ := strings.Cut(bare, ":"); withoutLabel(bare) != bare {
		s.topic = label
	} else if len(read.Frame) > 0 && isLabel(read.Frame[len(read.Frame)-1]) {
		s.topic = strings.TrimSuffix(read.Frame[len(read.Frame)-1], ":")
	}
	s.written = []string{text, bare, withoutOpening(withoutLabel(bare))}
	for i, written := range s.written {
		s.written[i] = framed(written, &read)
	}
	s.written = slices.Compact(s.written)
	s.text = s.written[len(s.written)-1]
	return true
}

// isTitle tells a heading that names a topic from one that makes a claim.
func isTitle(heading string) bool {
	heading = strings.TrimLeft(heading, "0123456789")
	return !hasDigit(heading) && len(strings.Fields(heading)) <= 7
}

// needsLead reports whether a lead-in is part of what the sentence under it says.
func needsLead(lead string, under *grounding.Sentence) bool {
	standsAlone := under.Kind == abi.Row || isSentence(withoutLabel(tidy(under.Text)))
	last := lead[strings.LastIndexByte(lead, ' ')+1:]
	runsOn := slices.Contains(verbs, strings.TrimSuffix(last, ":")) || last == "to:"
	return !announces(lead) && (!standsAlone || runsOn || grounding.Turns(lead))
}

// framed puts before a sentence those of its headings and lead-ins that it needs.
func framed(text string, read *grounding.Sentence) string {
	under := *read
	for i, governor := range slices.Backward(read.Frame) {
		governor = withoutOpening(tidy(governor))
		if i < read.Headings && grounding.Turns(governor) || i >= read.Headings && needsLead(governor, &under) {
			if !sentence.Stopped(governor) {
				governor += ":"
			}
			text = governor + " " + text
			under.Text = text
		}
	}
	return text
}

// tidy closes the gaps that marks have left, but not that in "up to .5".
func tidy(text string) string {
	for _, stop := range [...]string{".", ",", ":", ";", "!", "?", "。"} {
		text = strings.ReplaceAll(text+" ", " "+stop+" ", stop+" ")
		text = text[:len(text)-1]
	}
	return text
}
