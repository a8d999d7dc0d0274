package answer

import (
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// shape is a set of things that show in how a word is written.
type shape uint8

const (
	number shape = 1 << iota
	year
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
	return number
}

// match is how a word of the evidence relates to the question.
type match struct {
	// places is the set of the question's words that have the word's stem.
	places uint64
	// likeness, from 0 to 1, is to the subject's stem with the number stem.
	likeness float32
	hash     uint32
	stem     uint8
	shape    shape
	known    bool
}

// matcher compares words with a question. Most words have nothing to do with
// it, so two filters turn them away before they are stemmed.
type matcher struct {
	*subject
	// starts holds, by the hash of their first two bytes, sets of the question's
	// words, and triples, by the hash of three characters, sets of stems.
	starts  [256]uint64
	triples [512]uint64
	// recent holds matches by the hash of their spelling.
	recent [1024]match
	folded []byte
	stem   []byte
}

func newMatcher(s *subject) *matcher {
	m := &matcher{subject: s, folded: make([]byte, 0, 64), stem: make([]byte, 0, 64)}
	for i, word := range s.Words {
		// Words past the last place share it.
		m.starts[startHash(word.Stem)] |= 1 << min(i, maxStems-1)
	}
	for t, stem := range s.stems {
		if analysis.Unspaced(stem.text) || stem.text <= "9" {
			continue
		}
		window := uint32(0)
		for i, r := range []rune(stem.text) {
			if window = slide(window, r); i >= 2 {
				m.triples[tripleHash(window)] |= 1 << t
			}
		}
	}
	return m
}

func startHash[S string | []byte](word S) uint8 {
	switch {
	case len(word) == 0:
		return 0
	case len(word) == 1:
		return word[0]
	case len(word) > 2 && word[0] >= utf8.RuneSelf:
		return word[1]*31 + word[2]
	}
	return word[0]*31 + word[1]
}

func slide(window uint32, r rune) uint32 { return (window<<8 | uint32(r&0xFF)) & 0xFFFFFF }
func tripleHash(window uint32) uint32    { return window * 0x9E3779B1 >> 23 }

// analyse works out the match of a spelling.
func (m *matcher) analyse(spelling string, hash uint32) match {
	result := match{hash: hash, known: true}
	if first := spelling[0]; first < 'a' || first > 'z' {
		result.shape = shapeOf(spelling)
	}
	m.folded = analysis.AppendFold(m.folded[:0], spelling)
	word := m.folded
	if len(word) == 0 {
		return result
	}
	var once, twice uint64
	window := uint32(0)
	for _, r := range string(word) {
		window = slide(window, r)
		stems := m.triples[tripleHash(window)]
		twice |= once & stems
		once |= stems
	}
	// Only beyond ASCII may stemming change how a word starts.
	if word[0] < utf8.RuneSelf && twice == 0 && m.starts[startHash(word)] == 0 {
		return result
	}
	word = analysis.Stem(word)
	for set := m.starts[startHash(word)]; set != 0; set &= set - 1 {
		if i := bits.TrailingZeros64(set); m.Words[i].Stem == string(word) {
			result.places |= 1 << i
		}
	}
	if result.places != 0 || len(m.Words) > maxStems {
		if t := m.find(string(word)); t >= 0 {
			result.stem, result.likeness = uint8(t), 1
			return result
		}
	}
	for ; twice != 0; twice &= twice - 1 {
		t := bits.TrailingZeros64(twice)
		if likeness := resemblance(m.stems[t].text, word); likeness > result.likeness {
			result.stem, result.likeness = uint8(t), likeness
		}
	}
	return result
}

// resemblance measures how much of a stem a word holds in one piece, which finds
// other inflections, compounds and attached particles in any language.
func resemblance(stem string, word []byte) float32 {
	longest, end := 0, 0
	for i := 0; i+longest < len(stem); i++ {
		for j := 0; j+longest < len(word); j++ {
			n := 0
			for i+n < len(stem) && j+n < len(word) && stem[i+n] == word[j+n] {
				n++
			}
			if n > longest {
				longest, end = n, i+n
			}
		}
	}
	if utf8.RuneCountInString(stem[end-longest:end]) < 4 {
		return 0
	}
	ofStem, ofWord := float32(longest)/float32(len(stem)), float32(longest)/float32(len(word))
	return 0.95 * (2*ofStem + ofWord) / 3
}
