package grounding

import (
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// word is a word, a number or a mark of punctuation.
type word struct {
	role role
	// text is as written, folded is in plain lower case, and key is what two
	// words must share to match.
	text, folded, key string
	hash              uint32
	span              abi.Span
	language          *language
	// inJSON says that the word is from a tool's structured result.
	inJSON bool
	// opening says that no word comes before it in its sentence.
	opening bool
	// sentence is the place of its sentence's first word.
	sentence int
	// negations and hedges count the markers that govern the word.
	negations, hedges int
	// heads counts the negations that bear first on this word, and diffuse
	// says that one bears on its clause as a whole.
	heads   int
	diffuse bool
	quantity
}

func (w *word) matches(other *word) bool { return w.hash == other.hash && w.key == other.key }

// passage is some sentences as words. A stop stands on either side of each, so
// every other word has two neighbours.
type passage []word

// add appends the sentence that stands at a span of text.
func (p passage) add(text string, at abi.Span, l *language) passage {
	if len(p) == 0 {
		p = append(p, word{role: stop})
	}
	start := len(p)
	r := reader{text: text[at[0]:at[1]], language: l, words: p, start: start}
	r.read()
	p = append(r.words, word{role: stop})
	opening := true
	for i := start; i < len(p)-1; i++ {
		w := &p[i]
		w.span, w.hash, w.language, w.opening = w.span.Shift(at[0]), analysis.Hash(w.key), l, opening
		w.sentence, opening = start, opening && w.role == pause
		if w.role == number {
			p.measure(i)
		}
	}
	for i := start; i < len(p); i++ {
		p.govern(i)
	}
	return p
}

// reader turns one sentence into words.
type reader struct {
	text     string
	language *language
	words    passage
	// start is the sentence's first word, and at the first byte not yet read.
	start, at int
}

//go:noinline
func (r *reader) emit(w word) {
	w.text, r.at = r.text[w.span[0]:w.span[1]], w.span[1]
	r.words = append(r.words, w)
}

// last returns the word before, which at first is the stop.
func (r *reader) last() *word { return &r.words[len(r.words)-1] }

// absorb extends the last word up to end.
func (r *reader) absorb(end int) {
	w := r.last()
	w.span[1], w.text, r.at = end, r.text[w.span[0]:end], end
}

// follows reports whether only a space or a hyphen parts the last word from at.
func (r *reader) follows(at int) bool {
	return len(r.words) > r.start && strings.Trim(r.text[r.last().span[1]:at], " -\r\n\u00A0") == ""
}

func (r *reader) read() {
	terms := analysis.Terms(r.text)
	for i, term := range terms {
		switch {
		case term.Span[1] <= r.at: // part of a number
		case i+1 < len(terms) && terms[i+1].Span[1] == term.Span[1]: // a pair of characters that also come singly
		case term.Span[0] < r.at && r.last().role == number:
			r.suffix(term)
		default:
			r.punctuation(term.Span[0])
			if !r.digits(term.Span[0]) {
				r.word(term)
			} else if term.Span[1] > r.at {
				r.suffix(term)
			}
		}
	}
	r.punctuation(len(r.text))
}

// punctuation reads the marks that matter between the last word and end.
func (r *reader) punctuation(end int) {
	start := min(r.at, end)
	for i, c := range r.text[start:end] {
		mark := string(c)
		w := word{role: pause, folded: mark, key: ",", span: abi.Span{start + i, min(end, start+i+len(mark))}}
		switch {
		case c == ' ':
			continue
		case c == '?' || c == '？' || c == '؟':
			w.role, w.key = condition, "?"
		case c == '(' || c == ')' || c == ';':
			w.key = mark
		case strings.ContainsRune(",:—，、；：（）،؛|", c):
		case (c == '–' || c == '-') && strings.HasPrefix(r.text[w.span[1]:], " "):
		case units[mark] != 0 || unicode.Is(unicode.Sc, c):
			w.role, w.key = function, mark
		case c == '/' && unitOf(r.last()) != 0:
			w.role, w.key = function, "per"
		case strings.ContainsRune("<≤", c):
			w.role, w.key = bound, "below"
		case strings.ContainsRune(">≥", c):
			w.role, w.key = bound, "above"
		case unicode.IsNumber(c): // ½, ²
			w.role, w.key = number, mark
		default:
			continue
		}
		r.emit(w)
	}
}

func (r *reader) word(term analysis.Term) {
	w := word{folded: term.Word, key: term.Stem, span: term.Span}
	text, before := r.text[term.Span[0]:term.Span[1]], r.last()
	if r.language.words[before.folded].opensPhrase && r.follows(term.Span[0]) {
		if phrase, ok := r.language.words[before.folded+"_"+term.Word]; ok {
			before.role, before.key, before.folded = phrase.role, phrase.key, before.folded+"_"+term.Word
			r.absorb(term.Span[1])
			return
		}
	}
	if known := r.language.words[term.Word]; known.key != "" {
		w.role, w.key = known.role, known.key
	}
	if r.language == english {
		if r.numeral(term) {
			return
		}
		r.english(&w, text)
	}
	// "US" and the "A" of "vitamin A" are names, and "NOT" is not.
	shouted := (w.role == function || w.role == joiner) && (isCapital(text[1:]) || len(text) == 1 && isCapital(text) && before.role.substantive())
	if shouted {
		w.key = term.Stem
	}
	if shouted || w.role == content && (isCapital(text) || strings.ContainsFunc(text, unicode.IsDigit)) {
		w.role = name
	}
	r.emit(w)
}

// english settles the words whose role depends on how they are written.
func (r *reader) english(w *word, text string) {
	before, rest := r.last(), r.text[w.span[1]:]
	contracted := len(r.words) > r.start && len(w.folded) <= 2 && isApostrophe(r.text[before.span[1]:w.span[0]])
	switch {
	case contracted && w.folded != "t":
		w.role = function
	case contracted:
		before.role, w.role, w.key = function, negator, "not"
		w.span[0] = before.span[0]
	case w.folded == "no" && (strings.HasPrefix(rest, ". ") || text == "No" && startsWithDigit(strings.TrimLeft(rest, ". "))):
		w.role = function // "No. 5"
	case text == "May" && (before.role != stop || startsWithDigit(strings.TrimSpace(rest))):
		w.role = month
	case w.role == month && !isCapital(text):
		w.role = content
	case w.role == content && len(text) > 2 && unitOf(w) != 0:
		w.key = unitKey(unitOf(w))
	}
}

func isApostrophe(text string) bool { return text == "'" || text == "’" }
