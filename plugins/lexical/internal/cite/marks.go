package cite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// mark is a citation in an answer, such as [2].
type mark struct {
	span abi.Span
	// names are ids of documents or evidence, or else numbers that no source has.
	names []string
}

const (
	// maxMark bounds what stands between a mark's brackets.
	maxMark = 300
	// maxNumber keeps a year in brackets from being taken for a mark.
	maxNumber = 1000
)

var brackets = map[rune]string{'[': "]", '(': ")", '【': "】"}

// markReader knows what marks may name.
type markReader struct {
	// numbered are the sources in order, and ids has all that may be named outright.
	numbered []string
	ids      map[string]bool
}

// cut returns a text with spaces in the place of its marks, and those marks.
func (r markReader) cut(text string) (string, []mark) {
	blanked := []byte(text)
	var marks []mark
	next, inCode := 0, false
	for i, opener := range text {
		inCode = inCode != (opener == '`')
		closer := brackets[opener]
		if i < next || inCode || closer == "" {
			continue
		}
		start := i + len(string(opener))
		inside, _, closed := strings.Cut(text[start:min(len(text), start+maxMark)], closer)
		if !closed {
			continue
		}
		names, isMark := r.read(inside, opener == '(')
		if !isMark {
			continue
		}
		next = start + len(inside) + len(closer)
		if strings.HasPrefix(text[next:], "(http") {
			next += strings.IndexByte(text[next:], ')') + 1
		}
		marks = append(marks, mark{abi.Span{i, next}, names})
		copy(blanked[i:], strings.Repeat(" ", next-i))
	}
	return string(blanked), marks
}

// labels stand before a source's number or name. A longer one precedes its prefixes.
var labels = strings.Fields("sources source documents document docs doc passages passage context chunk citation references reference ref see ^")

// read understands "2", "1, 3", "1-3", "^2", "Source 2", "2†notes" and ids. In
// round brackets a number needs a label, since it could be an amount.
func (r markReader) read(inside string, needsLabel bool) (names []string, isMark bool) {
	inside, _, _ = strings.Cut(inside, "†")
	if r.ids[inside] && (!needsLabel || !isNumber(inside)) {
		return r.withNamesakes(inside), true
	}
	for part := range strings.FieldsFuncSeq(strings.ReplaceAll(inside, " and ", ","), func(r rune) bool { return r == ',' || r == ';' }) {
		part = strings.TrimSpace(part)
		for _, label := range labels {
			if !r.ids[part] && len(part) > len(label) && strings.EqualFold(part[:len(label)], label) {
				part, needsLabel = strings.TrimLeft(part[len(label):], " :#"), false
			}
		}
		first, last, isRange := strings.Cut(strings.ReplaceAll(part, "–", "-"), "-")
		if !isRange {
			last = first
		}
		from, to := numberOf(first), numberOf(last)
		switch {
		case r.ids[part] && (!needsLabel || !isNumber(part)):
			names = append(names, r.withNamesakes(part)...)
		case isMark && isPage(part):
		case needsLabel || from == 0 || to < from:
			return nil, false
		default:
			names = append(names, r.sources(from, to)...)
		}
		isMark = true
	}
	return names, isMark
}

// withNamesakes adds to an id those of the other passages of its document, which
// the host has told apart by their places: "leave (2).md".
func (r markReader) withNamesakes(id string) []string {
	names := []string{id}
	for i, other := range r.numbered {
		if len(other) > len(id) && strings.Replace(other, " ("+strconv.Itoa(i+1)+")", "", 1) == id {
			names = append(names, other)
		}
	}
	return names
}

func isPage(text string) bool {
	label, number, _ := strings.Cut(text, " ")
	return slices.Contains([]string{"p.", "page"}, fold(label)) && isNumber(number)
}

// sources names those of some numbers. If no sources came with the answer, a
// number refers to a list that is not known, and names nothing.
func (r markReader) sources(from, to int) (names []string) {
	if len(r.numbered) == 0 {
		return nil
	}
	for number := from; number <= min(to, max(from, len(r.numbered)+1)); number++ {
		name := "[" + strconv.Itoa(number) + "]"
		if number <= len(r.numbered) && r.numbered[number-1] != "" {
			name = r.numbered[number-1]
		}
		names = append(names, name)
	}
	return slices.Compact(names)
}

func isNumber(text string) bool { return numberOf(text) > 0 }

// numberOf returns zero for what is not the number of a source.
func numberOf(text string) int {
	number, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || number < 1 || number > maxNumber {
		return 0
	}
	return number
}
