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
	connectives = phrases("sure,certainly,of course,however,additionally,in addition,also,furthermore,moreover," +
		"specifically,finally,lastly,first,second,third,next,overall,in summary,in short,to summarize,to summarise,in conclusion," +
		"note,importantly,notably,answer,short answer,summary,for example,for instance,that said,great question,good question")

	// replies open one too, and claim as much as their question asks.
	replies = phrases("yes,no,absolutely")

	// questionWords open a question that no reply answers.
	questionWords = phrases("what,which,who,when,where,why,how")

	// attributions open a sentence by naming where it comes from.
	attributions = phrases("according to,based on,as per,per,as stated in,as described in,as mentioned in,as noted in,from")

	// sourceWords are all that an attribution or a reporting clause may consist of.
	sourceWords = strings.Fields("the this these your our provided given available retrieved supplied above company company's you " +
		"context document documents documentation source sources passage passages text information policy policies handbook " +
		"search results excerpt excerpts article")

	// reports end a clause such as "the handbook says that".
	reports = phrases("says that,say that,states that,state that,notes that,mentions that,specifies that,indicates that,note that")

	// courtesies open a clause that claims nothing if all its words are chatter.
	courtesies = phrases("let me know,please let me know,just let me know,i hope,hope this,hope that,feel free,please feel free," +
		"happy to help,i'm happy to,i'd be happy to,don't hesitate,please don't hesitate")
	chatter = keysOf("let know please just hope help helpful answers question clarify feel free ask reach out happy glad m d " +
		"further more assist explain elaborate not hesitate anything else information details")

	// offers open a question that claims nothing.
	offers = phrases("would you like,do you want,do you need,do you have any,shall i,is there anything,can i help,does that help,does this help")

	// pleas follow the name of the sources, or "I", to say that there is no answer.
	pleas = phrases("do not,does not,don't,doesn't,could not,couldn't")

	// announcements open a lead-in that only points at what follows.
	announcements = phrases("here is,here are,here's,below is,below are,i found")

	// pointers are what a lead-in calls its list.
	pointers = strings.Fields("following follows points details steps summary overview facts takeaways")

	// aspects are the words of titles and lead-ins that say what kind of fact follows,
	// and neither whom it is about nor whether it holds.
	aspects = keysOf("here below found following follow point detail step summary overview fact takeaway key main important quick " +
		"brief breakdown answer short note tip general additional other more basic information relevant know need should what how work " +
		"works apply applies include rule policy guideline requirement condition criteria eligibility eligible entitlement " +
		"duration length time timing timeframe timeline deadline period frequency amount limit limitation cap maximum " +
		"cost fee payout rate scope coverage purpose definition description process procedure request approval documentation usage use " +
		"option flexibility restriction obligation responsibility commitment expiration expiry retention storage contact " +
		"consideration example background context conclusion bottom line provided according based document source say state")

	// bibliographies head a list of the sources.
	bibliographies = phrases("source,sources,references,citations")
)

func phrases(list string) []string { return strings.Split(list, ",") }

func keysOf(list string) map[string]bool {
	keys := map[string]bool{}
	for _, term := range grounding.Terms(list) {
		keys[term.Key] = true
	}
	return keys
}

func hasWord(text string, words []string) bool {
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool { return slices.Contains(words, word) })
}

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
	rest, _ := cutOpenings(text)
	return rest
}

// cutOpenings also returns the reply that was among them, if any.
func cutOpenings(text string) (rest, reply string) {
	for {
		rest, found := cutOpening(text)
		if !found {
			return text, reply
		}
		if opensWith(text, replies) {
			reply = strings.TrimRight(text[:len(text)-len(rest)], ",:!.")
		}
		text = capitalised(strings.TrimSpace(rest))
	}
}

func cutOpening(text string) (rest string, found bool) {
	if end := strings.IndexAny(text+".", ",:!."); text != "" && (end+1 >= len(text) || text[end+1] == ' ') {
		opening := fold(text[:end])
		attributes := slices.ContainsFunc(attributions, func(phrase string) bool {
			source, found := strings.CutPrefix(opening+" ", phrase+" ")
			return found && namesOnlySources(source)
		})
		number, isStep := strings.CutPrefix(opening, "step ")
		if attributes || slices.Contains(connectives, opening) || slices.Contains(replies, opening) || isStep && isNumber(number) {
			return text[min(end+1, len(text)):], true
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

// isClause tells what may be a claim from the name of a document.
func isClause(text string) bool {
	return isSentence(text) || len(strings.Fields(text)) >= 4 && hasWord(text, verbs)
}

// isCourtesy finds a sentence that claims nothing, which "Feel free to sell your
// leave" does. A condition or an "about" may name any subject.
func isCourtesy(text string) (found bool) {
	if sentence.Asks(text) {
		return opensWith(text, offers)
	}
	for clause := range strings.FieldsFuncSeq(strings.ReplaceAll(fold(text), " if ", ", if "), func(r rune) bool { return strings.ContainsRune(",;:—", r) }) {
		clause, _, _ = strings.Cut(strings.TrimSpace(clause), " about ")
		switch {
		case opensWith(clause, []string{"if you", "if there", "if anything"}):
		case opensWith(clause, courtesies) && !slices.ContainsFunc(Content(grounding.Terms(clause)), func(term grounding.Term) bool { return !chatter[term.Key] }):
			found = true
		default:
			return false
		}
	}
	return found
}

// pleadsIgnorance finds "The documents do not mention Canada", which no quote can
// settle, and which a name that they lack does not refute.
func pleadsIgnorance(text string) bool {
	return slices.ContainsFunc(pleas, func(plea string) bool {
		who, rest, found := strings.Cut(fold(text), " "+plea+" ")
		return found && (who == "i" || namesOnlySources(who) && opensWith(rest, phrases("mention,say,specify,state,contain")))
	})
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

// withoutTitleCase lowers the capitals of "Maximum Hours", which would be taken for names.
func withoutTitleCase(title string) string {
	isLower := func(word string) bool { return len(word) > len("with") && 'a' <= word[0] && word[0] <= 'z' }
	first, rest, _ := strings.Cut(title, " ")
	if rest == "" || slices.ContainsFunc(strings.Fields(rest), isLower) {
		return title
	}
	return first + " " + strings.ToLower(rest)
}

// withPlainLabels does so for each label of "Leave Type: Sick; Maximum Hours: 24".
func withPlainLabels(text string) string {
	cells := strings.Split(text, "; ")
	for i, cell := range cells {
		label, value, found := strings.Cut(cell, ": ")
		switch {
		case !found || !isLabel(label):
		case i == 0:
			cells[i] = withoutTitleCase(label) + ": " + value
		default:
			cells[i] = strings.ToLower(label) + ": " + value
		}
	}
	return strings.Join(cells, "; ")
}
