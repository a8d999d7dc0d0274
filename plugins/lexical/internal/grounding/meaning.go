package grounding

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// turned objects if the statement loses or gains a negation, or loses a hedge
// or a condition.
func (c *comparison) turned() *objection {
	markHeads(c.said, c.source)
	markHeads(c.cited, c.use)
	for j := range c.cited {
		marker := &c.cited[j]
		switch {
		case marker.role.negates():
			if kept, used := carried(c.cited, j, c.use, c.said, asNegated); used && !kept || !used && c.stopsShortOf(j) {
				return dropped(negationDiffers, marker)
			}
		case marker.role == hedge:
			if kept, used := carried(c.cited, j, c.use, c.said, asHedged); used && !kept {
				return dropped(droppedHedge, marker)
			}
		case marker.role == condition:
			if c.drawsOn(j) && !slices.ContainsFunc(c.said, func(w word) bool { return w.matches(marker) }) {
				return dropped(droppedCondition, marker)
			}
		}
	}
	for i := range c.said {
		if !c.said[i].role.negates() {
			continue
		}
		if kept, _ := carried(c.said, i, c.source, c.cited, asNegated); !kept {
			return &objection{negationDiffers, "the statement has " + quoted(c.said[i].text) + " where the cited text has no negation"}
		}
	}
	return nil
}

func dropped(code string, marker *word) *objection {
	return &objection{code, "the statement drops or moves the cited " + quoted(marker.text) + "; keep it in its place, or quote the whole sentence"}
}

// markHeads marks the word that each negation bears on first. Scopes
// alone would miss a negation that is added or lost within another's reach.
func markHeads(p passage, links []int) {
	for i := range p {
		if !p[i].role.negates() {
			continue
		}
		from, to := p.scope(i)
		if n := slices.IndexFunc(links[from:to], func(link int) bool { return link > 0 }); n >= 0 && !p.isDiffuse(i, from) {
			p[from+n].heads++
		}
	}
}

func asNegated(here, there *word) bool {
	return there.negations >= here.negations && (there.heads >= here.heads || there.diffuse && !here.diffuse)
}

func asHedged(_, there *word) bool { return there.hedges > 0 }

// carried reports whether the marker at i governs any word that is linked to
// the other passage, and whether it is as much in force there.
func carried(p passage, i int, links []int, other passage, alike func(here, there *word) bool) (kept, used bool) {
	from, to := p.scope(i)
	for j := from; j < to; j++ {
		if links[j] == 0 {
			continue
		}
		if kept, used = alike(&p[j], &other[links[j]]), true; kept || !p.isDiffuse(i, from) {
			break
		}
	}
	return kept, used
}

// stopsShortOf reports whether the statement ends within a clause that goes on
// to the negation at j, as "he threw" does in "he threw no passes".
func (c *comparison) stopsShortOf(j int) bool {
	if c.cited[j].role == excluder {
		return false
	}
	from, _ := c.cited.clause(j)
	for j--; j >= from && c.cited[j].key != "and"; j-- {
		if i := c.use[j]; i > 0 {
			for i++; !c.said[i].endsClause() && c.source[i] == 0 && !c.said[i].role.negates(); {
				i++
			}
			return c.said[i].role == stop
		}
	}
	return false
}

// drawsOn reports whether the statement takes more than a stray word from the
// sentence, or the part between semicolons, that holds j.
func (c *comparison) drawsOn(j int) bool {
	taken := 0
	for _, step := range [...]int{-1, +1} {
		for k := j + step; c.cited[k].role != stop && c.cited[k].key != ";" && (k-j)*step < longestScope; k += step {
			if c.use[k] > 0 {
				taken++
			}
		}
	}
	return taken > 1 || taken == 1 && c.found() == 1
}

// found counts the words of the statement that have a source.
func (c *comparison) found() (n int) {
	for _, j := range c.source {
		if j > 0 {
			n++
		}
	}
	return n
}

// opposed objects if an English word of the statement stands where the cited
// text has its opposite.
func (c *comparison) opposed() *objection {
	for i := range c.said {
		w := &c.said[i]
		if w.language != english || c.source[i] > 0 || w.role > name {
			continue
		}
		side, positive := opposites[w.folded], unprefixed(w.folded)
		for j := range c.cited {
			other := &c.cited[j]
			if c.use[j] > 0 || other.language != english || other.negations != w.negations {
				continue
			}
			if side > 0 && opposites[other.folded]-1 == (side-1)^1 || positive != "" && positive == other.key ||
				len(other.folded) > len(w.key) && unprefixed(other.folded) == w.key {
				return &objection{oppositeWord, "the statement has " + quoted(w.text) + " where the cited text has " + quoted(other.text)}
			}
		}
	}
	return nil
}

// unprefixed returns the stem of what a word such as "unsafe" denies, or nothing.
func unprefixed(word string) string {
	for _, prefix := range [...]string{"un", "non", "in", "im", "il", "ir", "dis"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok && len(rest) >= 4 {
			return string(analysis.Stem([]byte(rest)))
		}
	}
	return ""
}
