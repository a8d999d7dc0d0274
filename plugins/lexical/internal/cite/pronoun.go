package cite

import (
	"slices"
	"strings"
)

var (
	// pronouns say whether each stands for several things, and what follows its antecedent.
	pronouns = map[string]struct {
		plural bool
		ending string
	}{
		"It": {}, "He": {}, "She": {}, "They": {plural: true},
		"Its": {ending: "'s"}, "His": {ending: "'s"}, "Her": {ending: "'s"}, "Their": {true, "'"},
	}

	auxiliaries = strings.Fields("is are was were has have had can cannot could may might must shall should will would do does did")

	// verbs are those after which a subject surely ends.
	verbs = slices.Concat(auxiliaries, strings.Fields("get gets receive receives need needs require requires include includes cover covers last lasts apply applies means "+
		"provide provides offer offers allow allows take takes pay pays earn earns cost costs expire expires also only"))
)

// leansBack reports whether a sentence opens with a word that stands for something
// in the one before. In "It is forbidden to smoke", none does.
func leansBack(text string) bool {
	words := strings.Fields(text)
	if len(words) < 2 {
		return false
	}
	if slices.Contains([]string{"This", "That", "These", "Those"}, words[0]) {
		return slices.Contains(verbs, words[1])
	}
	_, isPronoun := pronouns[words[0]]
	isDummy := words[0] == "It" && words[1] == "is" && len(words) > 3 && slices.ContainsFunc(words[3:min(5, len(words))], func(word string) bool {
		return word == "to" || word == "that"
	})
	return isPronoun && !isDummy
}

// resolved returns a sentence that leans back so that it stands alone: with the
// subject of the one before in the pronoun's place, or else after that whole
// sentence. Unresolved, "They get 25 days" would follow from a rule for anybody.
func resolved(text, before string) string {
	pronoun, rest, _ := strings.Cut(text, " ")
	form, isPronoun := pronouns[pronoun]
	subject, plural := subjectOf(before)
	if isPronoun && subject != "" && plural == form.plural {
		return subject + form.ending + " " + rest
	}
	return before + " " + text
}

// subjectOf returns the few words before a sentence's verb, or nothing if it cannot tell.
func subjectOf(text string) (subject string, plural bool) {
	const longest = 5
	words := strings.Fields(text)
	for i := 1; i < min(len(words), longest+1); i++ {
		last := words[i-1]
		if strings.ContainsAny(last, ",:;") {
			break
		}
		afterName := last[0] < 'a' && strings.HasSuffix(words[i], "ed")
		if slices.Contains(verbs, words[i]) || afterName {
			plural = strings.HasSuffix(last, "s") && !strings.HasSuffix(last, "ss") || slices.Contains([]string{"staff", "people", "children"}, fold(last))
			return strings.Join(words[:i], " "), plural
		}
	}
	return "", false
}
