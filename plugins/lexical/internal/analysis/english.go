package analysis

// rule replaces a suffix.
type rule struct{ suffix, with string }

// The suffixes of steps 2 to 4, by their last letter and longest first.
var (
	step2 = [26][]rule{
		'i' - 'a': {
			{"biliti", "ble"}, {"lessli", "less"}, {"entli", "ent"}, {"aliti", "al"}, {"ousli", "ous"},
			{"iviti", "ive"}, {"fulli", "ful"}, {"enci", "ence"}, {"anci", "ance"}, {"abli", "able"},
			{"alli", "al"}, {"bli", "ble"}, {"ogi", "og"}, {"li", ""},
		},
		'l' - 'a': {{"ational", "ate"}, {"tional", "tion"}},
		'm' - 'a': {{"alism", "al"}},
		'n' - 'a': {{"ization", "ize"}, {"ation", "ate"}},
		'r' - 'a': {{"izer", "ize"}, {"ator", "ate"}},
		's' - 'a': {{"fulness", "ful"}, {"ousness", "ous"}, {"iveness", "ive"}},
	}
	step3 = [26][]rule{
		'e' - 'a': {{"alize", "al"}, {"icate", "ic"}, {"ative", ""}},
		'i' - 'a': {{"iciti", "ic"}},
		'l' - 'a': {{"ational", "ate"}, {"tional", "tion"}, {"ical", "ic"}, {"ful", ""}},
		's' - 'a': {{"ness", ""}},
	}
	step4 = [26][]rule{
		'c' - 'a': {{"ic", ""}},
		'e' - 'a': {{"ance", ""}, {"ence", ""}, {"able", ""}, {"ible", ""}, {"ate", ""}, {"ive", ""}, {"ize", ""}},
		'i' - 'a': {{"iti", ""}},
		'l' - 'a': {{"al", ""}},
		'm' - 'a': {{"ism", ""}},
		'n' - 'a': {{"ion", ""}},
		'r' - 'a': {{"er", ""}},
		's' - 'a': {{"ous", ""}},
		't' - 'a': {{"ement", ""}, {"ment", ""}, {"ant", ""}, {"ent", ""}},
	}
)

// stemEnglish is Martin Porter's second algorithm, with more irregular forms. It
// gives Snowball's stems, but in place; the plugin's README has what the library costs.
func stemEnglish(w []byte) []byte {
	if len(w) <= longestIrregular {
		if stem, ok := irregularStems[string(w)]; ok {
			return append(w[:0], stem...)
		}
	}
	if !oneOf(w[len(w)-1], stemmable) {
		return w
	}
	r1, r2 := regions(w)
	w = trimPlural(w)
	w = trimTense(w, r1)
	if n := len(w); n > 2 && w[n-1] == 'y' && !oneOf(w[n-2], vowels) {
		w[n-1] = 'i'
	}
	if at, r := longestRule(w, &step2); at >= r1 &&
		(r.suffix != "ogi" || w[at-1] == 'l') && (r.suffix != "li" || oneOf(w[at-1], beforeLi)) {
		w = append(w[:at], r.with...)
	}
	if at, r := longestRule(w, &step3); at >= r1 && (r.suffix != "ative" || at >= r2) {
		w = append(w[:at], r.with...)
	}
	if at, r := longestRule(w, &step4); at >= r2 && (r.suffix != "ion" || w[at-1] == 's' || w[at-1] == 't') {
		w = w[:at]
	}
	switch at := len(w) - 1; {
	case w[at] == 'e' && (at >= r2 || at >= r1 && !endsShort(w[:at])), w[at] == 'l' && at >= r2 && w[at-1] == 'l':
		w = w[:at]
	}
	for i, b := range w {
		if b == 'Y' {
			w[i] = 'y'
		}
	}
	return w
}

// Sets of letters, as bits from a upwards.
const (
	vowels    = 0b01_0001_0000_0100_0001_0001_0001 // a e i o u y
	doubled   = 0b00_0000_1010_1011_0000_0110_1010 // b d f g m n p r t
	beforeLi  = 0b00_0000_1010_0011_0100_1101_1100 // c d e g h k m n r t
	stemmable = 0b01_0000_1110_0011_1001_0101_1100 // c d e g i l m n r s t y
)

func oneOf(b byte, set uint32) bool { return set>>(b-'a')&1 != 0 }

// regions returns the ends of the first two syllables, before which no suffix
// is removed. It writes a y that is a consonant as Y.
func regions(w []byte) (r1, r2 int) {
	r1, r2 = len(w), len(w)
	from, afterVowel := 0, false
	if len(w) >= 5 && (string(w[:5]) == "gener" || string(w[:5]) == "arsen") {
		r1, from = 5, 5
	} else if len(w) >= 6 && string(w[:6]) == "commun" {
		r1, from = 6, 6
	}
	for i := from; i < len(w); i++ {
		if w[i] == 'y' && (i == 0 || afterVowel) {
			w[i] = 'Y'
		}
		vowel := oneOf(w[i], vowels)
		if afterVowel && !vowel {
			if i < r1 {
				r1 = i + 1
			} else if i < r2 {
				r2 = i + 1
			}
		}
		afterVowel = vowel
	}
	return r1, r2
}

func trimPlural(w []byte) []byte {
	switch n := len(w); {
	case ends(w, "sses"):
		return w[:n-2]
	case ends(w, "ies"), ends(w, "ied"):
		return w[:max(n-2, 3)]
	case w[n-1] == 's' && w[n-2] != 's' && w[n-2] != 'u' && hasVowel(w[:n-2]):
		return w[:n-1]
	}
	return w
}

func trimTense(w []byte, r1 int) []byte {
	stem := w
	if ends(stem, "ly") {
		stem = stem[:len(stem)-2]
	}
	switch n := len(stem); {
	case ends(stem, "eed"):
		if n-3 >= r1 {
			return stem[:n-1]
		}
		return w
	case ends(stem, "ed") && hasVowel(stem[:n-2]):
		stem = stem[:n-2]
	case ends(stem, "ing") && hasVowel(stem[:n-3]):
		stem = stem[:n-3]
	default:
		return w
	}
	switch n := len(stem); {
	case n > 1 && stem[n-1] == stem[n-2] && oneOf(stem[n-1], doubled):
		return stem[:n-1]
	case ends(stem, "at"), ends(stem, "bl"), ends(stem, "iz"), n == r1 && endsShort(stem):
		return append(stem, 'e')
	}
	return stem
}

// longestRule returns the rule that fits and where its suffix starts, or -1.
func longestRule(w []byte, step *[26][]rule) (int, rule) {
	if last := w[len(w)-1] - 'a'; last < 26 {
		for _, r := range step[last] {
			if ends(w, r.suffix) {
				return len(w) - len(r.suffix), r
			}
		}
	}
	return -1, rule{}
}

func ends(w []byte, suffix string) bool {
	at := len(w) - len(suffix)
	return at >= 0 && w[at] == suffix[0] && string(w[at:]) == suffix
}

func hasVowel(w []byte) bool {
	for _, b := range w {
		if oneOf(b, vowels) {
			return true
		}
	}
	return false
}

// endsShort reports whether w ends in a short syllable, as "hop" does.
func endsShort(w []byte) bool {
	n := len(w)
	if n < 2 || oneOf(w[n-1], vowels) || !oneOf(w[n-2], vowels) {
		return false
	}
	return n == 2 || !oneOf(w[n-3], vowels) && w[n-1] != 'w' && w[n-1] != 'x' && w[n-1] != 'Y'
}
