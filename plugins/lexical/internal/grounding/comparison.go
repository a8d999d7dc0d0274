package grounding

import "github.com/spanseal/spanseal/plugins/lexical/internal/analysis"

// comparison is a statement laid against what it cites.
type comparison struct {
	said, cited passage
	// source gives, for each substantive word that was said, the cited word
	// that it comes from, and use is the reverse. Zero, a stop, means none.
	source, use []int
}

func newComparison(said, cited passage) *comparison {
	return &comparison{said, cited, make([]int, len(said)), make([]int, len(cited))}
}

func (c *comparison) link(i, j int) {
	if c.source[i] = j; j > 0 && c.use[j] == 0 {
		c.use[j] = i
	}
}

// align traces each word that was said to the cited one in the most similar place.
func (c *comparison) align() {
	previous := 0
	for i := range c.said {
		w := &c.said[i]
		if !w.role.substantive() {
			continue
		}
		best, most := 0, -1
		for j := range c.cited {
			if !w.matches(&c.cited[j]) || !sameName(w, &c.cited[j]) {
				continue
			}
			if score := c.likeness(i, j, previous); score > most {
				best, most = j, score
			}
		}
		if best == 0 && (w.role == content || w.role == name && w.language != english) {
			best = c.kin(w)
		}
		if c.link(i, best); best > 0 {
			previous = best
		}
	}
}

// sameName keeps apart English names that only share a stem, as Julie and July do.
func sameName(a, b *word) bool {
	if a.role != name || a.language != english || a.opening && b.role != name {
		return true
	}
	return a.folded == b.folded || a.folded+"s" == b.folded || a.folded == b.folded+"s"
}

// likeness scores the cited word j as the source of the said word i. previous
// is the source of the word before.
func (c *comparison) likeness(i, j, previous int) int {
	score := 4 * (c.agreement(i, j, -1) + c.agreement(i, j, +1) + c.nearby(i, j))
	if c.said[i].unit == c.cited[j].unit && c.said[i].unit != 0 {
		score += 16
	}
	if c.use[j] == 0 {
		score += 2
	}
	if j > previous {
		score++
	}
	return score
}

// contextWidth is how many words on either side make a word's place.
const contextWidth = 6

// agreement counts the words that are the same going outward from i and j, by
// step. The edge of a statement agrees with the edge of any clause.
func (c *comparison) agreement(i, j, step int) (n int) {
	for n < contextWidth {
		i, j = c.said.beside(i, step), c.cited.beside(j, step)
		said, cited := &c.said[i], &c.cited[j]
		switch {
		case said.role == stop && cited.endsClause():
			return n + 1
		case said.role == stop || !said.matches(cited):
			return n
		}
		n++
	}
	return n
}

// beside returns the neighbour of i, past an article.
func (p passage) beside(i, step int) int {
	if i += step; p[i].key == "the" {
		i += step
	}
	return i
}

// nearby counts the substantive words near i that are also near j, in any order.
func (c *comparison) nearby(i, j int) (n int) {
	said, cited := c.said.window(i), c.cited.window(j)
	for a := range said {
		for b := 0; b < len(cited) && said[a].role.substantive(); b++ {
			if said[a].matches(&cited[b]) {
				n++
				break
			}
		}
	}
	return n
}

// window returns the words near i in its sentence.
func (p passage) window(i int) passage {
	from, to := i, i+1
	for i-from < contextWidth && p[from-1].role != stop {
		from--
	}
	for to-i <= contextWidth && p[to].role != stop {
		to++
	}
	return p[from:to]
}

// kin returns a cited word that is probably another form of w, or zero.
func (c *comparison) kin(w *word) int {
	const likely = 0.8
	for j := range c.cited {
		if cited := &c.cited[j]; cited.role <= name && analysis.Kinship(w.key, cited.key) >= likely {
			return j
		}
	}
	return 0
}
