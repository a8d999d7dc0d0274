package answer

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
	"github.com/spanseal/spanseal/plugins/lexical/internal/search"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

// maxStems lets a set of stems, or of a question's words, be one integer. Of a
// longer question the rarest stems are kept.
const maxStems = 64

// subject is what a question asks about.
type subject struct {
	question.Question
	stems []stem
	// chunks is the size of the corpus, or zero if no notes gave it.
	chunks int
	// contexts are what the notes say of where passages stand.
	contexts []search.Context
	// options are those of a command that the question names.
	options []string
	// spelt is the question, folded.
	spelt string
}

type stem struct {
	text, root string
	// chunks is how many have it, or -1 if no notes say.
	chunks int
	// salient is whether the question writes it as a name or a number.
	salient bool
	// weight is how surprising it is to find in a chunk, in nats.
	weight float64
}

func newSubject(text string, notes []abi.JSON) *subject {
	s := &subject{Question: question.Parse(text), options: optionsIn(text), spelt: string(analysis.AppendFold(nil, text))}
	counts := map[string]int{}
	for _, raw := range notes {
		// Another retriever's notes may be anything.
		var n search.Notes
		if codec.Unmarshal(raw, &n) != nil || n.Chunks < 1 {
			continue
		}
		s.chunks, s.contexts = n.Chunks, append(s.contexts, n.Contexts...)
		for _, noted := range n.Stems {
			counts[noted.Stem] = max(0, min(noted.Chunks, n.Chunks))
		}
	}
	for _, text := range s.Subject() {
		next := stem{text: text, root: analysis.Root(text), chunks: -1}
		if count, ok := counts[text]; ok {
			next.chunks = count
		}
		s.add(next)
	}
	for i, word := range s.Words {
		if t := s.find(word.Stem); t >= 0 && (i > 0 && shapeOf(text[word.Span[0]:word.Span[1]]) != 0 || startsWithDigit(word.Stem)) {
			s.stems[t].salient = true
		}
	}
	return s
}

func (s *subject) add(next stem) {
	if len(s.stems) < maxStems {
		s.stems = append(s.stems, next)
		return
	}
	commonest := &s.stems[0]
	for i := range s.stems {
		if s.stems[i].chunks > commonest.chunks {
			commonest = &s.stems[i]
		}
	}
	if next.chunks < commonest.chunks {
		*commonest = next
	}
}

// optionsIn returns the words of a text that are a command's options.
func optionsIn(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.DeleteFunc(words, func(word string) bool { return !sentence.IsOption(word) })
}

// contextOf returns the Markdown that a piece of evidence stands under, if known.
func (s *subject) contextOf(evidence *abi.Evidence) string {
	key := search.Key(evidence.DocID, len(evidence.Text), evidence.Score)
	for _, c := range s.contexts {
		if c.Key == key {
			return c.Markdown
		}
	}
	return ""
}

// find returns the number of a stem, or -1.
func (s *subject) find(text string) int {
	for t := range s.stems {
		if s.stems[t].text == text {
			return t
		}
	}
	return -1
}

// guessChunks is how many chunks the guess at a stem's share is worth.
const guessChunks = 20

// weigh sets each stem's weight from the share of chunks that have it. A small
// corpus says little of that, so the share is drawn towards a guess from the
// stem's length: in every language, short words are the common ones. Without
// notes, the passages stand in for the corpus.
func (s *subject) weigh(passages []passage) {
	for t := range s.stems {
		stem := &s.stems[t]
		length := float64(utf8.RuneCountInString(stem.text))
		if analysis.Unspaced(stem.text) {
			length = float64(min(len(stem.text), 6)) * 2 / 3
		}
		if stem.salient {
			length += 2
		}
		guess := 0.6 * math.Exp(-0.6*min(length, 7))
		have, of := float64(stem.chunks), float64(s.chunks)
		if stem.chunks < 0 {
			have, of = 0, float64(len(passages))
			for _, p := range passages {
				have += p.found[t]
			}
		}
		stem.weight = -math.Log(max((have+guessChunks*guess+0.25)/(of+guessChunks), 0.25/largestFitted))
	}
}
