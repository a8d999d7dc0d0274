package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// paragraph is lines that read on from one to the next.
type paragraph struct {
	lines []line
	// full says that its last line reaches the margin, so it may go on elsewhere.
	full bool
	// outer says that it stands where running heads and page numbers do.
	outer bool
}

func paragraphs(lines []line, box []float64) []paragraph {
	var found []paragraph
	leading := usualLeading(lines)
	for start, i := 0, 0; i < len(lines); i++ {
		room := margin(lines, i) - lines[i].end
		if i+1 < len(lines) && readsOn(lines[i], lines[i+1], room, leading) {
			continue
		}
		const edge = 0.2
		height := (lines[i].y - box[1]) / (box[3] - box[1])
		found = append(found, paragraph{
			lines: lines[start : i+1],
			full:  room < (lines[i].end-lines[i].start)/4,
			outer: i-start < 2 && (height < edge || height > 1-edge),
		})
		start = i + 1
	}
	return found
}

// usualLeading returns the step from line to line within a paragraph, in ems.
func usualLeading(lines []line) float64 {
	const tightest, single, double = 0.8, 1.2, 2.8
	var steps []float64
	for i := 1; i < len(lines); i++ {
		if step := (lines[i-1].baseline - lines[i].baseline) / lines[i].size; tightest < step && step < double {
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return single
	}
	slices.Sort(steps)
	return steps[len(steps)/3]
}

// margin returns how far the lines near one reach, within its column.
func margin(lines []line, i int) float64 {
	const near = 4
	l := lines[i]
	margin := l.end
	for _, other := range lines[max(0, i-near):min(len(lines), i+near+1)] {
		if other.angle == l.angle && math.Abs(other.start-l.start) < 3*l.size && similarSize(other, l) {
			margin = max(margin, other.end)
		}
	}
	return margin
}

// isLong tells a line of running text from a label or a cell.
func (l line) isLong() bool { return l.end-l.start > 10*l.size }

func similarSize(a, b line) bool { return math.Abs(a.size-b.size) < 0.12*a.size }

// readsOn decides whether next continues the paragraph of last, which left room at its end.
func readsOn(last, next line, room, leading float64) bool {
	if last.angle != next.angle || startsItem(next.text) {
		return false
	}
	step := (last.baseline - next.baseline) / min(last.size, next.size)
	midSentence := !endsSentence(last.text) && unicode.IsLower(firstRune(next.text))
	full := room < next.firstWord+1.5*last.size
	row := strings.Contains(next.text, "\t")
	switch {
	case step < -3: // the top of the next column
		return similarSize(last, next) && full && !row && !endsSentence(last.text) && last.isLong()
	case step < 0.5 || next.start > last.end || next.end < last.start:
		return false
	case endsSentence(last.text) && step > 1.7: // on a page of short paragraphs, theirs is the usual leading
		return false
	case midSentence && !row:
		return step < max(1.3*leading, 1.8)
	}
	return full && !row && !strings.Contains(last.text, "\t") && similarSize(last, next) && step < 1.25*leading
}

func startsItem(text string) bool {
	return strings.ContainsRune("•◦▪■●○‣", firstRune(text))
}

func endsSentence(text string) bool {
	last := lastRune(strings.TrimRight(text, `"'”’»)]）」』`))
	return unicode.Is(unicode.Sentence_Terminal, last)
}
