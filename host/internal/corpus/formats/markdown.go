package formats

import (
	"bytes"

	"github.com/spanseal/spanseal/abi"
)

// maxHeading keeps a paragraph that stands above a rule from becoming a heading.
const maxHeading = 300

// Outline finds the headings of Markdown text. The title is the first of them,
// if it is of the first level. Nothing is rendered, so lines are enough.
func Outline(text []byte) (title string, sections []abi.Section) {
	if bytes.IndexByte(text, '\n') < 0 {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	var fence []byte // the run that opened the current code block
	end := frontMatter(text)
	paragraph := end // where the lines that an underline would make a heading start
	for line := range bytes.Lines(text[end:]) {
		start := end
		end += len(line)
		content := bytes.TrimSpace(line)
		indented := line[0] == '\t' || bytes.HasPrefix(line, []byte("    "))
		marks := leadingRun(content)
		rest := content[len(marks):]
		var heading []byte
		switch {
		case fence != nil:
			if bytes.HasPrefix(marks, fence) && len(rest) == 0 {
				fence = nil
			}
		case len(content) == 0:
		case indented:
			continue
		case len(marks) >= 3 && (marks[0] == '~' || marks[0] == '`' && !bytes.Contains(rest, []byte("`"))):
			fence = marks
		case marks[0] == '#' && len(marks) <= 6 && len(rest) > 0 && (rest[0] == ' ' || rest[0] == '\t'):
			if heading = bytes.TrimRight(rest, "#"); !bytes.HasSuffix(heading, []byte(" ")) {
				heading = rest // as in "C#"
			}
		case (marks[0] == '=' || marks[0] == '-') && len(rest) == 0:
			if above := text[paragraph:start]; isProse(above) {
				heading, start = above, paragraph
			}
		default:
			continue
		}
		paragraph = end
		if len(heading) > maxHeading {
			continue
		}
		if words := bytes.Fields(heading); len(words) > 0 {
			sections = append(sections, abi.Section{Start: start, Heading: string(bytes.Join(words, []byte(" ")))})
			if len(sections) == 1 && (marks[0] == '=' || string(marks) == "#") {
				title = sections[0].Heading
			}
		}
	}
	return title, sections
}

// leadingRun returns the first byte of line and its repetitions.
func leadingRun(line []byte) []byte {
	n := 0
	for n < len(line) && line[n] == line[0] {
		n++
	}
	return line[:n]
}

// isProse tells a paragraph from a list, quotation, table or code block.
func isProse(block []byte) bool {
	for _, mark := range []string{"- ", "* ", "+ ", "1. ", ">", "|", "<", "\t", "    "} {
		if bytes.HasPrefix(block, []byte(mark)) {
			return false
		}
	}
	return true
}

// frontMatter returns the size of the block between "---" lines at the start.
func frontMatter(text []byte) int {
	size := 0
	for line := range bytes.Lines(text) {
		rule := string(bytes.TrimSpace(line)) == "---"
		if size == 0 && !rule {
			break
		}
		if size += len(line); rule && size > len(line) {
			return size
		}
	}
	return 0
}
