package grounding

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

// constants are the operands that an honest sum needs and no source states.
var constants = []string{"0", "1", "7", "12", "24", "52", "60", "100", "365", "1000", "3600"}

// operand is a number or a date that a tool was asked with.
type operand struct {
	text string
	// keys are those that a text must hold to state it.
	keys []string
}

// readOperands returns the operands in a tool's input.
func readOperands(asked string) (operands []operand) {
	var text []byte
	for i := 0; i < len(asked); i++ {
		if size := len(`\u0000`); strings.HasPrefix(asked[i:], `\u`) && i+size <= len(asked) {
			text, i = append(text, codec.NewReader(`"`+asked[i:i+size]+`"`).Text()...), i+size-1
		} else if asked[i] == '\\' && i+1 < len(asked) {
			i++
			if asked[i] == '/' {
				text = append(text, '/')
			} else {
				text = append(text, ' ')
			}
		} else {
			text = append(text, asked[i])
		}
	}
	fields := strings.FieldsFunc(string(text), func(r rune) bool { return r <= ' ' || r == '"' })
	return scanOperands(strings.Join(slices.DeleteFunc(fields, isURL), " "))
}

func isURL(text string) bool { return strings.Contains(text, "://") }

// scanOperands reads as a calculator does, so that "1/2" and "1,200" are two
// numbers each. It leaves out the places of round.
func scanOperands(text string) (operands []operand) {
	var inRound []bool // for each open bracket
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '(':
			name := strings.TrimSpace(text[:i])
			inRound = append(inRound, string(analysis.AppendFold(nil, name[max(len(name)-len("round"), 0):])) == "round")
		case c == ')' && len(inRound) > 0:
			inRound = inRound[:len(inRound)-1]
		case c == ',' && len(inRound) > 0 && inRound[len(inRound)-1]:
			if rest := strings.TrimLeft(text[i+1:], " -0123456789"); strings.HasPrefix(rest, ")") {
				i = len(text) - len(rest) - 1
			}
		case startsWithDigit(text[i:]) || c == '.' && startsWithDigit(text[i+1:]):
			o := firstOperand(text[i:])
			operands, i = append(operands, o), i+len(o.text)-1
		}
	}
	return operands
}

func firstOperand(text string) operand {
	if r := (reader{text: text, language: english}); r.date(0) {
		day, month, year := r.words[0], r.words[1], r.words[2]
		return operand{day.text, []string{month.key + " " + day.key, year.key}}
	}
	whole, size := digitRun(text)
	var decimals string
	if rest, ok := strings.CutPrefix(text[size:], "."); ok && startsWithDigit(rest) {
		var more int
		decimals, more = digitRun(rest)
		size += 1 + more
	}
	var w word
	w.setValue(whole+decimals, -len(decimals))
	return operand{text[:size], []string{w.key}}
}

// keySet holds what some words state.
type keySet map[string]bool

// add takes the substantive words of p, and the other forms in which a sum may
// write its numbers.
func (s keySet) add(p passage) keySet {
	for i := range p {
		switch w := &p[i]; {
		case w.role == number:
			s.addNumber(w)
			if w.language != english { // whose months are not known
				for _, month := range months {
					s[month+" "+w.key] = true
				}
			}
		case w.role == month:
			for _, near := range p[max(0, i-2):min(len(p), i+3)] {
				s[w.key+" "+near.key] = true
			}
			s[w.key] = true
		case w.role.substantive():
			s[w.key] = true
		}
	}
	return s
}

func (s keySet) addNumber(w *word) {
	s[w.key], s[strings.TrimPrefix(w.key, "-")] = true, true
	var forms string
	if w.figures == "" || strings.Contains(w.text, " ") { // 9:30, 4.2 million
		forms = w.text
	}
	if value, err := strconv.ParseFloat(w.key, 64); err == nil && w.unit == units["%"] {
		for _, factor := range [...]float64{value, 100 + value, 100 - value} {
			forms += " " + strconv.FormatFloat(factor/100, 'f', 10, 64)
		}
	}
	for _, o := range scanOperands(forms) {
		s[o.keys[0]] = true
	}
}

// lacks returns an operand that keeps a result from counting, or "".
func (s keySet) lacks(result *source) string {
	if strings.HasSuffix(result.asked, "…") {
		return "…" // the rest of the input was not given
	}
	grounded, constant := false, ""
	for _, o := range result.operands {
		switch {
		case !slices.ContainsFunc(o.keys, func(key string) bool { return !s[key] }):
			grounded = true
		case slices.Contains(constants, o.text):
			constant = o.text
		default:
			return o.text
		}
	}
	if grounded {
		return ""
	}
	return constant
}

// isDocument reports whether a source is a document or a fetched text, and so
// not a tool's answer.
func (s *source) isDocument() bool {
	return s.asked == "" || len(s.operands) == 0 && (!s.isJSON || isURL(s.asked))
}

// operands objects to a number or a date that stands beside a document but was
// worked out from the reasoner's own. The words of citations[i] end at ends[i].
func (c *comparison) operands(question string, citations []citation, ends []int) *objection {
	if !slices.ContainsFunc(citations, func(c citation) bool { return c.isDocument() }) ||
		!slices.ContainsFunc(citations, func(c citation) bool { return c.asked != "" }) {
		return nil
	}
	question = question[:min(len(question), maxBytes)]
	stated := keySet{}.add(passage(nil).add(question, abi.Span{0, len(question)}, c.said[1].language))
	// A result that counts may supply the operands of another.
	counts := make([]bool, len(citations))
	for grew := true; grew; {
		grew = false
		start := 0
		for i, cited := range citations {
			if !counts[i] && stated.lacks(cited.source) == "" {
				stated.add(c.cited[start:ends[i]])
				counts[i], grew = true, true
			}
			start = ends[i]
		}
	}
	for i, j := range c.source {
		from, _ := slices.BinarySearch(ends, j+1)
		if w := &c.said[i]; j > 0 && (w.role == number || w.role == month) && !counts[from] {
			lacking := stated.lacks(citations[from].source)
			if lacking == "…" {
				return &objection{unsupportedOperand, quoted(w.text) + " comes from a tool whose input is too long to check; ask it in smaller steps"}
			}
			return &objection{unsupportedOperand, quoted(w.text) + " comes from a tool that was asked with " + quoted(lacking) +
				", which is not in the question or the cited text; cite the sentence or the earlier result that gives " + quoted(lacking)}
		}
	}
	return nil
}
