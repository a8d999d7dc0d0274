package cite

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// This file knows the words that an assistant puts around its statements, in
// English. What it does not know is checked like any other sentence.

var (
	// connectives open a sentence, before a comma or a colon, and claim nothing.
	connectives = phrases("yes,no,sure,certainly,of course,absolutely,however,additionally,in addition,also,furthermore,moreover," +
		"specifically,finally,lastly,first,second,third,next,overall,in summary,in short,to summarize,to summarise,in conclusion," +
		"note,importantly,notably,answer,short answer,summary,for example,for instance,that said,great question,good question")

	// attributions open a sentence by naming where it comes from.
	attributions = phrases("according to,based on,as per,per,as stated in,as described in,as mentioned in,as noted in,from")

	// sourceWords are all that an attribution or a reporting clause may consist of.
	sourceWords = strings.Fields("the this these your our provided given available retrieved supplied above company company's you " +
		"context document documents documentation source sources passage passages text information policy policies handbook " +
		"search results excerpt excerpts article")

	// reports end a clause such as "the handbook says that".
	reports = phrases("says that,say that,states that,state that,notes that,mentions that,specifies that,indicates that,note that")

	courtesies = phrases("let me know,please let me know,i hope,hope this,hope that,feel free,happy to help,i'm happy to,i'd be happy to," +
		"if you have any other,if you have any further,if you have more,if you need more,if you need any,if you'd like,if you would like")

	// announcements open a lead-in that only points at what follows.
	announcements = phrases("here is,here are,here's,below is,below are,i found")

	// pointers are what a lead-in calls its list.
	pointers = strings.Fields("following follows points details steps summary overview facts takeaways")

	// bibliographies head a list of the sources.
	bibliographies = phrases("source,sources,references,citations")
)

func phrases(list string) []string { return strings.Split(list, ",") }

func fold(text string) string { return strings.ToLower(strings.ReplaceAll(text, "’", "'")) }

func opensWith(text string, phrases []string) bool {
	folded := fold(text) + " "
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		rest, found := strings.CutPrefix(folded, phrase)
		return found && !unicode.IsLetter(rune(rest[0]))
	})
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func namesOnlySources(text string) bool {
	return !slices.ContainsFunc(strings.Fields(fold(text)), func(word string) bool { return !slices.Contains(sourceWords, word) })
}

// withoutOpening drops "However," and "According to the context," and the like.
func withoutOpening(text string) string {
	for {
		rest, found := cutOpening(text)
		if !found {
			return text
		}
		text = capitalised(strings.TrimSpace(rest))
	}
}

func cutOpening(text string) (rest string, found bool) {
	if end := strings.IndexAny(text, ",:!."); end >= 0 && (end+1 == len(text) || text[end+1] == ' ') {
		opening := fold(text[:end])
		attributes := slices.ContainsFunc(attributions, func(phrase string) bool {
			source, found := strings.CutPrefix(opening+" ", phrase+" ")
			return found && namesOnlySources(source)
		})
		if attributes || slices.Contains(connectives, opening) {
			return text[end+1:], true
		}
	}
	for _, report := range reports {
		if source, rest, found := strings.Cut(text, report+" "); found && namesOnlySources(source) {
			return rest, true
		}
	}
	return strings.CutPrefix(text, "Note that ")
}

// withoutLabel drops the topic from "Leave: Staff get 25 days.", but keeps one that
// the rest needs, as in "Leave: 25 days".
func withoutLabel(text string) string {
	label, rest, found := strings.Cut(text, ": ")
	if found && isLabel(label) && !grounding.Turns(label) && isSentence(rest) {
		return rest
	}
	return text
}

func isLabel(text string) bool { return len(strings.Fields(text)) <= 4 && !hasDigit(text) }

// isSentence tells one that stands alone from the end of another.
func isSentence(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(first) && len(strings.Fields(text)) >= 4 && sentence.Stopped(text)
}

// isCourtesy finds a sentence that claims nothing.
func isCourtesy(text string) bool {
	return text == "" || (sentence.Asks(text) || opensWith(text, courtesies)) && !hasDigit(text)
}

// announces reports whether a lead-in only says that something follows.
func announces(lead string) bool {
	return lead == "" || opensWith(lead, announcements) && !grounding.Turns(lead)
}

// pointsAhead reports whether a lead-in has no claim apart from its list.
func pointsAhead(lead string) bool {
	return announces(lead) || isLabel(lead) || !hasDigit(lead) && namesList(lead)
}

// namesList finds "Key points" and "the following".
func namesList(lead string) bool {
	words := strings.Fields(strings.TrimSuffix(fold(lead), ":"))
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(pointers, word) })
}

func isBibliography(text string) bool {
	return slices.Contains(bibliographies, strings.TrimSuffix(fold(text), ":"))
}

// capitalised leaves a word such as "iPhone" alone.
func capitalised(text string) string {
	word, _, _ := strings.Cut(text, " ")
	first, size := utf8.DecodeRuneInString(text)
	if text == "" || strings.ContainsFunc(word, unicode.IsUpper) {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
