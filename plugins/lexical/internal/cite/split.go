package cite

import (
	"cmp"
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
	// topics are the titles, lead-ins, labels and links that text leaves out.
	topics, links []string
	// reply is the "Yes" or "No" that it opens with, and question what that answers.
	reply, question string
	// marked are the sources that it names.
	marked []string
}

// split returns the statements of an answer in plain text or Markdown. All of it that
// could claim something is a statement, or the topic of one.
func split(answer, question string, reader markReader) []statement {
	text, marks := reader.cut(answer)
	sentences := grounding.Sentences(&abi.Evidence{Text: boldAsHeadings(text)})
	p := splitter{question: question, stated: map[string]bool{}}
	for i, s := range sentences {
		var next *grounding.Sentence
		if i+1 < len(sentences) {
			next = &sentences[i+1]
		}
		made := statement{span: s.Span, links: linksIn(text[s.Span[0]:s.Span[1]])}
		marks = made.takeMarks(answer, marks, next)
		if !listsSource(answer, s, made) {
			p.read(made, s, next)
		}
	}
	p.flush()
	return p.statements
}

type splitter struct {
	statements []statement
	// question is the last one asked, and before the last statement that stands alone.
	question, before string
	// stated has the sentences that are statements, and so nobody's topic.
	stated map[string]bool
	// waiting are sentences that belong to the next statement.
	waiting []statement
}

func (p *splitter) read(made statement, read grounding.Sentence, next *grounding.Sentence) {
	text := tidy(read.Text)
	bare, reply := cutOpenings(text)
	made.text, made.reply, made.question = text, reply, p.question
	governs := next != nil && len(next.Frame) > len(read.Frame) && read.Kind != abi.Heading
	leads := governs || next != nil && strings.HasSuffix(text, ":")
	switch {
	case read.Kind == abi.CodeBlock:
		made.text, made.reply, made.written = read.Text, "", []string{read.Text}
		p.add(made, &read)
	case read.Kind == abi.TableHead && next != nil && next.Kind == abi.Row: // each row has it
	case bare == "" || isCourtesy(bare):
		if reply != "" {
			p.waiting = append(p.waiting, made)
		}
	case sentence.Asks(bare) || read.Kind == abi.Heading && next != nil && isTitle(bare) ||
		leads && pointsAhead(bare) || governs && needsLead(bare, next):
		if sentence.Asks(bare) {
			p.question = bare
		}
		made.topics = []string{bare}
		p.waiting = append(p.waiting, made)
	default:
		made.word(text, bare, &read)
		p.standAlone(&made)
		p.add(made, &read)
	}
}

func (p *splitter) standAlone(made *statement) {
	own := made.text
	made.leansBack = p.before != "" && leansBack(own)
	if made.leansBack {
		made.text = resolved(own, p.before)
	}
	// A chain of pronouns keeps its first antecedent, and does not grow.
	if !made.leansBack || !strings.HasSuffix(made.text, own) {
		p.before = made.text
	}
}

func (p *splitter) add(made statement, read *grounding.Sentence) {
	var topics []string
	for _, governor := range read.Frame {
		if !p.stated[governor] {
			topics = append(topics, withoutOpening(tidy(governor)))
		}
	}
	for _, earlier := range p.waiting {
		topics, made.links = append(topics, earlier.topics...), append(made.links, earlier.links...)
		switch {
		case earlier.reply == "":
		case made.reply == "":
			made.reply, made.question, made.span[0] = earlier.reply, earlier.question, earlier.span[0]
		default: // two replies are too many for words to bear out
			topics = append(topics, earlier.question, earlier.reply)
		}
	}
	made.topics = append(topics, made.topics...)
	p.statements, p.waiting, p.stated[read.Text] = append(p.statements, made), nil, true
}

// flush makes statements of what nothing followed.
func (p *splitter) flush() {
	for _, made := range p.waiting {
		made.topics = nil
		p.statements = append(p.statements, made)
	}
}

// linksIn returns the targets of a text's Markdown links.
func linksIn(text string) (links []string) {
	for _, rest := range strings.Split(text, "](")[1:] {
		if target, _, closed := strings.Cut(rest, ")"); closed {
			links = append(links, target)
		}
	}
	return links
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
	return isBibliography(label) && !isClause(strings.TrimSpace(rest)) || (underTitle || defined) && !isClause(s.Text)
}

// word fills in what a sentence states. bare is its text without an opening.
func (s *statement) word(text, bare string, read *grounding.Sentence) {
	rest := withoutLabel(bare)
	if rest != bare {
		label, _, _ := strings.Cut(bare, ": ")
		s.topics = []string{label}
	}
	if opened, reply := cutOpenings(rest); opened != "" {
		rest, s.reply = opened, cmp.Or(reply, s.reply)
	}
	s.written = []string{text, bare, rest}
	for i, written := range s.written {
		s.written[i] = framed(written, read)
	}
	s.written = slices.Compact(s.written)
	s.text = s.written[len(s.written)-1]
	if read.Kind == abi.Heading {
		s.text = withoutTitleCase(s.text)
	}
	s.text = withPlainLabels(s.text)
}

// isTitle tells a heading that names a topic from one that makes a claim.
func isTitle(heading string) bool {
	heading = strings.TrimLeft(heading, "0123456789. ")
	return !hasDigit(heading) && (opensWith(heading, questionWords) || !hasWord(fold(heading), auxiliaries))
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
		if governor == "" {
			continue
		}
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
