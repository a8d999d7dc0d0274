package answer

import (
	"math/bits"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
)

// shape is a set of things that show in how a word is written.
type shape uint8

const (
	number shape = 1 << iota
	year
	// amount is a number that is no year.
	amount
	capital
)

func shapeOf(word string) shape {
	switch r, _ := utf8.DecodeRuneInString(word); {
	case 'a' <= r && r <= 'z':
		return 0
	case unicode.IsUpper(r):
		return capital
	case !unicode.IsDigit(r):
		return 0
	case len(word) == 4 && (r == '1' || r == '2') && word[3] <= '9':
		return number | year
	}
	return number | amount
}

// match is how a word of the evidence relates to the question.
type match struct {
	// places is the set of the question's words that have the word's stem.
	places uint64
	// like holds the closest stems, best first. A compound has more than one.
	like  [2]likeness
	hash  uint32
	shape shape
	// gives holds the kinds of answer that the word is a sign of.
	gives          question.Want
	known, grammar bool
}

// likeness says how like a word is to a stem of the subject, in hundredths.
type likeness struct{ stem, percent uint8 }

// present reports whether a likeness shows that a stem is there.
func present(share float64) bool { return share >= resembles/100.0 }

func (l likeness) share() float64 { return float64(l.percent) / 100 }

// matcher compares words with a question. Most words have nothing to do with
// it, so two filters turn them away before they are stemmed.
type matcher struct {
	*subject
	// starts holds sets of the question's words, by the hash of how they start,
	// and triples holds sets of stems, by the hash of three characters.
	starts  [256]uint64
	triples [512]uint64
	// synonyms holds how each stands for a stem, and openings the set of their third
	// letters, by their first two.
	synonyms map[string]likeness
	openings [1024]uint32
	// recent holds matches by the hash of their spelling.
	recent [1024]match
	folded []byte
}

func newMatcher(s *subject) *matcher {
	m := &matcher{subject: s, folded: make([]byte, 0, 64)}
	for i, word := range s.Words {
		// Words past the last place share it.
		place := uint64(1) << min(i, maxStems-1)
		m.starts[startHash(word.Stem)] |= place
		for _, form := range analysis.IrregularForms(word.Stem) {
			m.starts[startHash(form)] |= place
		}
	}
	for t, stem := range s.stems {
		if analysis.Unspaced(stem.Stem) || startsWithDigit(stem.Stem) || len(stem.Stem) > analysis.LongestWord {
			continue
		}
		window := uint32(0)
		for i, r := range []rune(stem.Stem) {
			window = slide(window, r)
			if i >= 2 {
				m.triples[tripleHash(window)] |= 1 << t
			}
		}
	}
	m.learnSynonyms()
	return m
}

func (m *matcher) learnSynonyms() {
	m.synonyms = map[string]likeness{}
	for t := range m.stems {
		for _, synonym := range m.stems[t].Synonyms {
			if _, inCorpus := m.counts[synonym]; m.chunks > 0 && !inCorpus {
				continue
			}
			if percent := uint8(100 * m.standsFor(&m.stems[t], synonym)); percent > m.synonyms[synonym].percent {
				m.synonyms[synonym] = likeness{uint8(t), percent}
			}
			m.expect(synonym)
			for _, form := range analysis.IrregularForms(synonym) {
				m.expect(form)
			}
		}
	}
}

// expect lets the words with a stem through the filter. The last letter of a
// stem may not be theirs, as in "tri" and "use".
func (m *matcher) expect(stem string) {
	at, third := opening(stem)
	if len(stem) <= 3 {
		third = ^uint32(0)
	}
	m.openings[at] |= third
}

// The hashes ignore the bit that makes a letter of ASCII lower case.

func startHash(word string) uint8 {
	hash := uint8(0)
	for i := 0; i < len(word) && (i < 2 || i < 4 && word[0] >= utf8.RuneSelf); i++ {
		hash = hash*31 + (word[i] | 0x20)
	}
	return hash
}

func opening(word string) (firstTwo int, third uint32) {
	last := len(word) - 1
	return int(word[0]&31)<<5 | int(word[min(1, last)]&31), 1 << (word[min(2, last)] & 31)
}

func slide(window uint32, r rune) uint32 { return (window<<8 | uint32(r&0xFF|0x20)) & 0xFFFFFF }
func tripleHash(window uint32) uint32    { return window * 0x9E3779B1 >> 23 }

// unrelated rules out most words of ASCII without folding them.
func (m *matcher) unrelated(spelling string) bool {
	once, window := uint64(0), uint32(0)
	for i := range len(spelling) {
		window = slide(window, rune(spelling[i]))
		stems := m.triples[tripleHash(window)]
		if spelling[i] >= utf8.RuneSelf || once&stems != 0 {
			return false
		}
		once |= stems
	}
	at, third := opening(spelling)
	return m.starts[startHash(spelling)] == 0 && m.openings[at]&third == 0
}

// analyse works out the match of a spelling.
func (m *matcher) analyse(spelling string, hash uint32) match {
	result := match{hash: hash, known: true}
	if first := spelling[0]; first < 'a' || first > 'z' {
		result.shape = shapeOf(spelling)
	}
	wantsFigure := m.wants(question.Amount | question.Duration | question.Money)
	if m.English {
		sign := question.SignOf(hash)
		result.gives, result.grammar = sign.Gives, sign.Grammar
		if sign.Numeral && wantsFigure {
			result.shape |= number | amount
		}
	}
	unrelated, mayCount := m.unrelated(spelling), wantsFigure && !m.English
	if len(spelling) > analysis.LongestWord || unrelated && !mayCount {
		return result
	}
	m.folded = analysis.AppendFold(m.folded[:0], spelling)
	if mayCount && question.IsNumeral(m.folded) {
		result.shape |= number | amount
	}
	if unrelated {
		return result
	}
	stemmed := analysis.Stem(m.folded)
	word := unsafe.String(unsafe.SliceData(stemmed), len(stemmed))
	for set := m.starts[startHash(word)]; set != 0; set &= set - 1 {
		if i := bits.TrailingZeros64(set); m.Words[i].Stem == word {
			result.places |= 1 << i
		}
	}
	if result.places != 0 || len(m.Words) > maxStems {
		if t := m.find(word); t >= 0 {
			result.like[0] = likeness{uint8(t), 100}
			return result
		}
	}
	if at, third := opening(spelling); m.openings[at]&third != 0 {
		result.like[0] = m.synonyms[word]
	}
	cognates := m.sharingRoot(word)
	for set := cognates | m.sharingTriples(word); set != 0; set &= set - 1 {
		t := bits.TrailingZeros64(set)
		next := likeness{uint8(t), max(resemblance(m.stems[t].Stem, word), uint8(cognates>>t&1)*sameRoot)}
		if m.English && m.counts[m.stems[t].Stem] > 0 && m.stems[t].Stem[0] != word[0] {
			continue // "port" is not in "report"
		}
		if next.percent > result.like[0].percent {
			result.like = [2]likeness{next, result.like[0]}
		} else if next.percent > result.like[1].percent {
			result.like[1] = next
		}
	}
	return result
}

// Likenesses in hundredths. Words that share no more than a root help to rank
// sentences, but are too often unrelated to show that a stem is there.
const sameRoot, resembles = 45, 50

// sharingRoot returns the set of stems with the root of a word.
func (m *matcher) sharingRoot(word string) (set uint64) {
	if root := analysis.Root(word); root != "" {
		for t := range m.stems {
			if m.stems[t].root == root {
				set |= 1 << t
			}
		}
	}
	return set
}

// sharingTriples returns the set of stems that may have two triples of a word.
func (m *matcher) sharingTriples(word string) (twice uint64) {
	once, window := uint64(0), uint32(0)
	for _, r := range word {
		window = slide(window, r)
		stems := m.triples[tripleHash(window)]
		twice |= once & stems
		once |= stems
	}
	return twice
}

// resemblance measures how much a stem and a word have in common: one piece, or
// both ends around a small difference. That finds other inflections, compounds,
// attached particles and typing slips in any language.
func resemblance(stem, word string) (percent uint8) {
	common := ""
	for i := 0; i+len(common) < len(stem); i++ {
		for j := 0; j+len(common) < len(word); j++ {
			n := 0
			for i+n < len(stem) && j+n < len(word) && stem[i+n] == word[j+n] {
				n++
			}
			if n > len(common) {
				common = stem[i : i+n]
			}
		}
	}
	size, characters := len(common), utf8.RuneCountInString(common)
	head, tail, shorter := 0, 0, min(len(stem), len(word))
	for head < shorter && stem[head] == word[head] {
		head++
	}
	for head+tail < shorter && stem[len(stem)-1-tail] == word[len(word)-1-tail] {
		tail++
	}
	if ends := head + tail; ends > size && ends+2 >= max(len(stem), len(word)) {
		size, characters = ends, utf8.RuneCountInString(stem[:ends])
	}
	// It matters more that the stem is all there than that the word has no more.
	percent = uint8(63*size/len(stem) + 32*size/len(word))
	if characters < 4 || percent < resembles {
		return 0
	}
	return percent
}

func startsWithDigit(stem string) bool { return stem != "" && stem[0] <= '9' }
