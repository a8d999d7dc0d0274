package grounding

import "strings"

// govern marks the words that a negation or a hedge at i reaches.
func (p passage) govern(i int) {
	if !p[i].role.negates() && p[i].role != hedge {
		return
	}
	from, to := p.scope(i)
	for j := from; j < to; j++ {
		if p[i].role == hedge {
			p[j].hedges++
		} else {
			p[j].negations++
			p[j].diffuse = p[j].diffuse || p.isDiffuse(i, from)
		}
	}
}

// isDiffuse reports whether the marker at i, whose scope starts at from, bears
// on that scope as a whole, and not first on one word: "no records are kept"
// says what "records are not kept" does.
func (p passage) isDiffuse(i, from int) bool {
	return p[i].role == quantifier || p[i].language != english || from < i
}

// longestScope keeps the work linear in a text without punctuation.
const longestScope = 100

func (w *word) endsClause() bool { return w.role == stop || w.role == pause || w.role == joiner }

// clause returns the range of words around i that no punctuation or joiner parts.
func (p passage) clause(i int) (from, to int) {
	for from = i; !p[from-1].endsClause() && i-from < longestScope; {
		from--
	}
	for to = i + 1; !p[to].endsClause() && to-i < longestScope; {
		to++
	}
	return from, to
}

// scope returns the range of words that the marker at i governs. Only English
// word order is known; elsewhere it is the whole clause.
func (p passage) scope(i int) (from, to int) {
	from, to = p.clause(i)
	if p[i].language != english {
		return from, to
	}
	if p[i].key == "non" {
		return i + 1, min(i+2, to)
	}
	if end, found := p.reach(i, from); found {
		return i + 1, end
	}
	// Nothing follows, as in "it is kept nowhere" or `"approved": false`.
	if p[from-1].folded == ":" {
		from, _ = p.clause(from - 1)
	}
	return from, i
}

// reach returns where the English marker at i, whose clause starts at from,
// stops governing, and whether it has found anything to govern.
func (p passage) reach(i, from int) (end int, found bool) {
	subordinate := p[from-1].role == joiner && p[from-1].key != "but" || p[from].role == condition
	// "No A, B or C is" and "not true that A, B" go on past their commas.
	wide := p[i].role == quantifier && i == from || strings.HasSuffix(p[i].folded, "_that")
	brackets := 0
	for end = i + 1; p[end].role != stop && p[end].key != ";" && end-i < longestScope; end++ {
		w, next := &p[end], &p[end+1]
		switch {
		case w.key == "(":
			brackets++
		case w.key == ")":
			if brackets--; brackets < 0 {
				return end, found
			}
		case brackets > 0:
		case w.key == "but" || found && w.key == "nor", w.key == "," && next.key == "and" && found:
			return end, found
		case w.key == "that" && end-i <= 3:
			wide = true
		case w.role.substantive():
			found = true
		case wide || !found:
		case w.role == joiner, w.role.negates() && p[i].role.negates(), w.key == "and" && next.role == function:
			return end, found
		case w.role == pause && w.folded != ":" && (subordinate || next.opensClause()):
			return end, found
		}
	}
	return end, found
}

// opensClause reports whether a word after a comma starts something new,
// rather than going on with a list.
func (w *word) opensClause() bool {
	return !w.role.substantive() && w.key != "or" || strings.HasSuffix(w.folded, "ing")
}
