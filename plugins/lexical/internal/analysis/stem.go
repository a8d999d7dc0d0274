package analysis

import (
	"strings"
	"unicode/utf8"
)

// Stem removes the inflection from a folded word, in place. The script decides
// the rules. Words in Latin letters all get the English ones, which leave
// other languages mostly whole; [Kinship] relates their forms.
func Stem(word []byte) []byte {
	if len(word) < 3 {
		return word
	}
	if word[0] < utf8.RuneSelf {
		return stemEnglish(word)
	}
	switch r, _ := utf8.DecodeRune(word); {
	case 0x370 <= r && r <= 0x3FF:
		return trimEnding(word, greekEndings, 3*2)
	case 0x400 <= r && r <= 0x4FF:
		if ends(word, "ся") || ends(word, "лась") || ends(word, "лось") || ends(word, "лись") {
			word = trimEnding(word, reflexiveEndings, 4*2)
		}
		return trimEnding(word, cyrillicEndings, 3*2)
	case 0x600 <= r && r <= 0x6FF:
		return stemArabic(word)
	case 0x900 <= r && r <= 0x97F:
		return trimEnding(word, devanagariEndings, 2*3)
	}
	return word
}

// Endings of case, number, gender and person, folded and longest first.
var (
	greekEndings = []string{
		"ουσ", "εισ", "ουν", "οσ", "ησ", "ασ", "εσ", "ων", "ου", "οι", "ει", "α", "ε", "η", "ι", "ο", "υ", "ω",
	}
	reflexiveEndings = []string{"ся", "сь"}
	cyrillicEndings  = []string{
		"иями", "ями", "ами", "ыми", "ими", "ого", "его", "ому", "ему", "иях", "иям", "иеи", "ием",
		"ах", "ях", "ам", "ям", "ом", "ем", "ым", "им", "ых", "их", "ов", "ев", "еи", "ои", "ии", "ыи",
		"ая", "яя", "ое", "ее", "ые", "ие", "ую", "юю", "ия", "ию", "ью", "ья", "ье", "ьи",
		"ть", "ет", "ют", "ла", "ло", "ли", "а", "е", "и", "о", "у", "ы", "ь", "ю", "я", "і", "л",
	}
	devanagariEndings = []string{"ियों", "ियां", "ाओं", "ाएं", "ों", "ें", "ा", "ि", "ी", "ु", "ू", "े", "ो"}
	arabicArticles    = []string{"بال", "كال", "فال", "ال", "لل"}
	arabicPronouns    = []string{"هما", "ها", "هم"}
	arabicEndings     = []string{"يات", "يين", "يون", "ات", "ان", "ون", "ين", "يه", "يا", "ته", "وا", "ه", "ي", "ا", "ت"}
)

// trimEnding removes the first ending that leaves at least keep bytes.
func trimEnding(word []byte, endings []string, keep int) []byte {
	last := word[len(word)-1]
	for _, ending := range endings {
		if rest := len(word) - len(ending); ending[len(ending)-1] == last && rest >= keep && string(word[rest:]) == ending {
			return word[:rest]
		}
	}
	return word
}

// stemArabic removes "and", the article with its preposition, and endings.
func stemArabic(word []byte) []byte {
	const root = 3 * 2
	stem := word
	if len(stem) > root && string(stem[:2]) == "و" {
		stem = stem[2:]
	}
	for _, article := range arabicArticles {
		if len(stem) >= len(article)+2*2 && string(stem[:len(article)]) == article {
			stem = stem[len(article):]
			break
		}
	}
	return word[:copy(word, trimEnding(trimEnding(stem, arabicPronouns, root), arabicEndings, root))]
}

// Root returns the consonants of an Arabic stem, which its plurals and derived
// words share, and nothing for any other.
func Root(stem string) string {
	const letter, weak, prefixes = 2, "اويء", "بلفمتسنك"
	if stem == "" || stem[0]&^1 != 0xD8 {
		return ""
	}
	root := make([]byte, 0, 16)
	for _, r := range stem {
		if !strings.ContainsRune(weak, r) {
			root = utf8.AppendRune(root, r)
		}
	}
	for len(root) > 3*letter && strings.Contains(prefixes, string(root[:letter])) {
		root = root[letter:]
	}
	if len(root) < 2*letter {
		return ""
	}
	return string(root)
}

// familyLength is how many characters related stems must share.
const familyLength = 4

// Family returns the start of a stem, which all its kin share. A number or a
// code has no kin, and is its own family.
func Family(stem string) string {
	end, characters := 0, 0
	for i := range len(stem) {
		b := stem[i]
		if b <= '9' {
			return stem
		}
		if utf8.RuneStart(b) {
			characters++
		}
		if characters <= familyLength {
			end = i + 1
		}
	}
	return stem[:end]
}

// Kinship says how likely two stems are to be forms of one word, from 0 to 1,
// by the share of their characters that are a common start. It stands in for
// the stemmers of all the languages that have none here.
func Kinship(a, b string) float64 {
	if a == b {
		return 1
	}
	common := 0
	for common < len(a) && common < len(b) && a[common] == b[common] {
		common++
	}
	for common > 0 && common < len(a) && !utf8.RuneStart(a[common]) {
		common--
	}
	if common < familyLength || 2*common < max(len(a), len(b)) ||
		utf8.RuneCountInString(a[:common]) < familyLength || Family(a) != Family(b) || Unspaced(a) {
		return 0
	}
	return float64(2*common) / float64(len(a)+len(b))
}
