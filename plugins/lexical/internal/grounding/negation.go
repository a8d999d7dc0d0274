package grounding

import "slices"

// flipped returns the negation that a statement adds to a cited sentence or
// drops from it, or nothing. A statement with words of its own may say the same
// in another way, so only one without any is judged.
func flipped(said []word, sentences [][]word) (negation string) {
	own, count := denials(said), countNegatives(said)
	for _, sentence := range sentences {
		cited := denials(sentence)
		if slices.ContainsFunc(said, func(w word) bool { return own[w.key] != nil && cited[w.key] == nil }) {
			continue
		}
		found := ""
		switch countNegatives(sentence) - count {
		case +1:
			found = deniedOnlyIn(cited, own, said)
		case -1:
			found = deniedOnlyIn(own, cited, said)
		}
		if found == "" {
			return "" // this sentence may bear the statement out
		}
		negation = found
	}
	return negation
}

// denials lists, for each use of a word, the negation just before it or "".
func denials(words []word) map[string][]string {
	uses := map[string][]string{}
	negation := ""
	for _, w := range words {
		switch {
		case negations[w.key]:
			negation = w.text
		case fillers[w.key], w.key == ":", w.key == "-":
		case w.kind == mark:
			negation = ""
		default:
			uses[w.key], negation = append(uses[w.key], negation), ""
		}
	}
	return uses
}

// deniedOnlyIn returns the negation of a word of the statement that one text
// always denies and the other never does.
func deniedOnlyIn(one, other map[string][]string, said []word) string {
	for _, w := range said {
		always := len(one[w.key]) > 0 && !slices.Contains(one[w.key], "")
		if always && !slices.ContainsFunc(other[w.key], func(negation string) bool { return negation != "" }) {
			return one[w.key][0]
		}
	}
	return ""
}

func countNegatives(words []word) (count int) {
	for _, w := range words {
		if negations[w.key] || negatives[w.key] {
			count++
		}
	}
	return count
}
