package cite

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
)

// A true sentence is false under "Interns:", "Abolished rules" or "Yes,". So what
// stands around a statement is left out only if its source bears that out too.

// inContext words a statement for a language model to judge with what stands
// around it. That is in lower case, since a title's capitals make no names.
func inContext(context, text string) string { return "“" + strings.ToLower(context) + "”: " + text }

// HasContext reports whether a statement is one whose context words could not bear out.
func HasContext(statement string) bool {
	return strings.HasPrefix(statement, "“") && strings.Contains(statement, "”: ")
}

func (s statement) topicTerms() []grounding.Term {
	return grounding.Terms(strings.Join(s.topics, ". "))
}

// unsupportedContext returns the topics, links and reply that the closest source
// does not account for.
func (s statement) unsupportedContext(closest *Source) string {
	if closest == nil {
		closest = &Source{}
	}
	known, text := grounding.Terms(s.text), ""
	if closest.Evidence != nil {
		known, text = append(known, grounding.Terms(closest.Evidence.DocID)...), closest.Evidence.DocID+" "+closest.Evidence.Text
	}
	isNew := func(term grounding.Term) bool {
		return !aspects[term.Key] && !hasKey(known, term) && !closest.Has(term)
	}
	var context []string
	for _, topic := range s.topics {
		topic = strings.TrimSuffix(strings.TrimLeft(topic, "0123456789. "), ":")
		if slices.ContainsFunc(Content(grounding.Terms(topic)), isNew) && !slices.Contains(context, topic) {
			context = append(context, topic)
		}
	}
	for _, link := range s.links {
		if !strings.Contains(text, link) {
			context = append(context, "links to "+link)
		}
	}
	if s.reply != "" && !s.bearsReplyOut() {
		context = append(context, s.question+" "+s.reply)
	}
	return strings.Join(context, "; ")
}

// bearsReplyOut reports whether a statement has its question's words in their order,
// and a negation just if it opens with "No".
func (s statement) bearsReplyOut() bool {
	if opensWith(s.question, questionWords) {
		return true
	}
	said := grounding.Terms(s.text)
	rest := said
	for _, term := range grounding.Terms(s.question) {
		if !term.IsContent() {
			continue
		}
		at := slices.IndexFunc(rest, func(other grounding.Term) bool { return other.Key == term.Key })
		if at < 0 || isNegation(term) {
			return false
		}
		rest = rest[at+1:]
	}
	duty := []string{"must", "should", "have"}
	return slices.ContainsFunc(said, isNegation) == (fold(s.reply) == "no") && (!hasWord(fold(s.question), duty) || hasWord(fold(s.text), duty))
}

func isNegation(term grounding.Term) bool {
	return term.Text == "not" || term.Text == "no" || term.Text == "never"
}
