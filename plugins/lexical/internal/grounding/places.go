package grounding

import "slices"

// fact is a range of words that is a name, a part of one, a month or a number.
type fact struct{ first, last int }

func (p passage) facts() (facts []fact) {
	start := 0
	for i := range p {
		if !p[i].role.substantive() || p[i].role == content {
			continue
		}
		facts = append(facts, fact{i, i})
		if p[i].role != name || p[i-1].role != name {
			start = i
		} else if p[i+1].role != name {
			facts = append(facts, fact{start, i})
		}
	}
	return facts
}

// fit is how many words agree to the left and to the right of two places.
type fit struct{ left, right int }

func (c *comparison) fit(said, cited fact) fit {
	return fit{c.agreement(said.first, cited.first, -1), c.agreement(said.last, cited.last, +1)}
}

// places objects to a name or number that stands where the cited text has
// another, although both are cited.
func (c *comparison) places() *objection {
	rivals := c.cited.facts()
	for _, said := range c.said.facts() {
		own := fact{c.source[said.first], c.source[said.last]}
		if own.first == 0 || own.last == 0 {
			continue
		}
		home := c.fit(said, own)
		for _, rival := range rivals {
			if (c.said[said.first].role == number) != (c.cited[rival.first].role == number) || c.shares(said, rival) {
				continue
			}
			if c.displaces(c.fit(said, rival), home, said, rival) {
				return swapped(&c.said[said.first], &c.cited[rival.first])
			}
		}
	}
	return nil
}

func swapped(said, cited *word) *objection {
	return &objection{misplaced, "the statement has " + quoted(said.text) + " where the cited text has " + quoted(cited.text) + "; keep their order"}
}

// shares reports whether two facts have a word in common.
func (c *comparison) shares(said, cited fact) bool {
	for i := said.first; i <= said.last; i++ {
		if slices.ContainsFunc(c.cited[cited.first:cited.last+1], func(w word) bool { return w.matches(&c.said[i]) }) {
			return true
		}
	}
	return false
}

// displaces reports whether a fact fits a rival's place better than its own:
// on both sides, or on one if the rival has moved too. One side alone is what
// leaving words out gives.
func (c *comparison) displaces(away, home fit, said, rival fact) bool {
	if away.left > home.left && away.right > home.right {
		return true
	}
	moved := c.use[rival.first]
	if moved == 0 || (moved < said.first) == (rival.first < c.source[said.first]) {
		return false
	}
	return away.left >= home.left && away.right >= home.right && away.left+away.right >= home.left+home.right+2
}

// voices objects to "A was beaten by B" for "A beat B", and to the reverse.
func (c *comparison) voices() *objection {
	for i := range c.said {
		j := c.source[i]
		if j == 0 || c.said[i].role != content || (c.said[i+1].key == "by") == (c.cited[j+1].key == "by") {
			continue
		}
		subject, object := c.said.nameBeside(i, -1), c.said.nameBeside(i, +1)
		if subject > 0 && object > 0 && c.said[subject].matches(&c.cited[c.cited.nameBeside(j, -1)]) &&
			c.said[object].matches(&c.cited[c.cited.nameBeside(j, +1)]) && c.said.isPassive(i) != c.cited.isPassive(j) {
			return swapped(&c.said[subject], &c.said[object])
		}
	}
	return nil
}

func (p passage) isPassive(i int) bool {
	return p[i+1].key == "by" && slices.Contains([]string{"is", "are", "was", "were", "be", "been"}, p[i-1].key)
}

// nameBeside returns the name that only function words part from i, or zero.
func (p passage) nameBeside(i, step int) int {
	for i += step; p[i].role == function; {
		i += step
	}
	if p[i].role != name {
		return 0
	}
	return i
}
