package grounding

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// mutator makes claims from English sentences with patterns of its own, and
// none of the check's reading. An edit that does not apply returns nothing.
type mutator struct {
	*rand.Rand
	texts []string
}

var (
	figuresPattern = regexp.MustCompile(`\b\d+(?:[,.]\d+)*`)
	speltNumbers   = strings.Fields("two three four five six seven eight nine ten twenty")
	numberPattern  = regexp.MustCompile(`\d+|\b(?:` + strings.Join(speltNumbers, "|") + `)\b`)
	namePattern    = regexp.MustCompile(`(?:^|[ (])(\p{Lu}\pL+(?: \p{Lu}\pL+)*)`)
	verbPattern    = regexp.MustCompile(`\b(?:is|are|was|were|has|have|had|can|could|will|would|should|must|may) `)
	notPattern     = regexp.MustCompile(`\b(?:not|never|no) |n['’]t `)
	// asidePattern finds what can go without changing the rest: brackets, a
	// relative clause, an opening phrase, a closing clause, an adverb.
	asidePattern = regexp.MustCompile(` \([^()]*\)|, (?:which|who|including|such as) [^,()]*,| (?:also|very|now|then|currently|actually)\b`)
	leadPattern  = regexp.MustCompile(`^(?:In|On|At|During|After|Before|By|However|For|As|Although|While|When|Today|Thus)\b[^,()]*, `)
	tailPattern  = regexp.MustCompile(`(?:, (?:and|but|which|while|although|with|where|\pL+ing)|;) [^()]*$`)
)

// pick returns one match of a pattern, or its first group if it has one.
func (m mutator) pick(pattern *regexp.Regexp, s string) []int {
	matches := pattern.FindAllStringSubmatchIndex(s, -1)
	if len(matches) == 0 {
		return nil
	}
	match := matches[m.IntN(len(matches))]
	return match[len(match)-2:]
}

func (m mutator) replace(pattern *regexp.Regexp, s string, with func(string) string) string {
	at := m.pick(pattern, s)
	if at == nil {
		return ""
	}
	old := s[at[0]:at[1]]
	if replacement := with(old); replacement != old {
		return s[:at[0]] + replacement + s[at[1]:]
	}
	return ""
}

func (m mutator) changeNumber(s string) string {
	return m.replace(numberPattern, s, func(old string) string {
		n, err := strconv.Atoi(old)
		if err != nil {
			return speltNumbers[m.IntN(len(speltNumbers))]
		}
		return strconv.Itoa(n + 1 + m.IntN(9))
	})
}

// aName finds a run of capitalised words. One that opens the sentence counts
// only if it has several.
func (m mutator) aName(s string) []int {
	for range 10 {
		if at := m.pick(namePattern, s); at != nil && (at[0] > 0 || strings.Contains(s[:at[1]], " ")) {
			return at
		}
	}
	return nil
}

func (m mutator) changeName(s string) string {
	other := m.anotherSentence(s)
	at, from := m.aName(s), m.aName(other)
	if at == nil || from == nil {
		return ""
	}
	return s[:at[0]] + other[from[0]:from[1]] + s[at[1]:]
}

// repeatName puts one of a sentence's names in the place of another.
func (m mutator) repeatName(s string) string {
	at, from := m.aName(s), m.aName(s)
	if at == nil || from == nil {
		return ""
	}
	return s[:at[0]] + s[from[0]:from[1]] + s[at[1]:]
}

func (m mutator) swapNames(s string) string { return swap(s, func() []int { return m.aName(s) }) }

func (m mutator) swapNumbers(s string) string {
	return swap(s, func() []int { return m.pick(figuresPattern, s) })
}

func swap(s string, pick func() []int) string {
	for range 20 {
		if a, b := pick(), pick(); a != nil && b != nil && a[0] < b[0] && s[a[0]:a[1]] != s[b[0]:b[1]] {
			return s[:a[0]] + s[b[0]:b[1]] + s[a[1]:b[0]] + s[a[0]:a[1]] + s[b[1]:]
		}
	}
	return ""
}

func (m mutator) addNegation(s string) string {
	return m.replace(verbPattern, s, func(verb string) string { return verb + []string{"not ", "never "}[m.IntN(2)] })
}

func (m mutator) removeNegation(s string) string {
	return m.replace(notPattern, s, func(old string) string {
		if strings.HasSuffix(old, "t ") && old != "not " {
			return " "
		}
		return ""
	})
}

func (m mutator) clipNegation(s string) string {
	if at := m.pick(notPattern, s); at != nil {
		return s[at[1]:]
	}
	return ""
}

func (m mutator) anotherSentence(string) string {
	other := m.texts[m.IntN(len(m.texts))]
	spans := sentence.Split(other)
	span := spans[m.IntN(len(spans))]
	return other[span[0]:span[1]]
}

func (m mutator) shorten(s string) string {
	short := asidePattern.ReplaceAllString(s, "")
	if clip := m.clipFaithfully(short); clip != "" && (short == s || m.IntN(2) == 0) {
		short = strings.ToUpper(clip[:1]) + strings.TrimSuffix(clip[1:], ".") + "."
	}
	if short == s || !utf8.ValidString(short) {
		return ""
	}
	return short
}

func (m mutator) clipFaithfully(s string) string {
	for _, first := range m.Perm(2) {
		clip := []*regexp.Regexp{leadPattern, tailPattern}[first].ReplaceAllString(s, "")
		if clip != s && strings.Count(clip, " ") >= 3 {
			return clip
		}
	}
	return ""
}

// reorder moves an opening phrase to the end.
func (mutator) reorder(s string) string {
	lead := leadPattern.FindString(s)
	if lead == "" {
		return ""
	}
	return strings.TrimSuffix(s[len(lead):], ".") + ", " + strings.ToLower(lead[:1]) + strings.TrimSuffix(lead[1:], ", ") + "."
}
