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
		// A calculated number rightly stands where the one that it came from did.
		if own.first == 0 || own.last == 0 || c.cited[own.first].inJSON && c.cited[own.first].role == number {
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
		// In another sentence, one word on each side may agree by chance.
		return away.left+away.right > 2 || c.cited[rival.first].sentence == c.cited[c.source[said.first]].sentence
	}
	moved := c.use[rival.first]
	if moved == 0 || (moved < said.first) == (rival.first < c.source[said.first]) {
		return false
	}
	return away.left >= home.left && away.right >= home.right && away.left+away.right >= home.left+home.right+2
}

// pairs objects to a number that is put with another's year or name, as in
// "5 in 2023" for "5 in 2022 and 7 in 2023": in the cited text, each of the two
// is closer to one that the statement leaves out.
func (c *comparison) pairs() *objection {
	for i := range c.said {
		if c.said[i].role != number || c.cited[c.source[i]].inJSON {
			continue
		}
		year := c.partner(i, func(w *word) bool { return w.isYear() && !c.said[i].isYear() })
		for _, k := range [...]int{year, c.partner(i, func(w *word) bool { return w.role == name })} {
			if c.source[k] == 0 {
				continue
			}
			if rival := c.closerSibling(c.source[i], c.source[k]); rival > 0 && c.closerSibling(c.source[k], c.source[i]) > 0 {
				return &objection{misplaced, "the statement puts " + quoted(c.said[k].text) + " with " + quoted(c.said[i].text) +
					", and the cited text with " + quoted(c.cited[rival].text)}
			}
		}
	}
	return nil
}

func (w *word) isYear() bool {
	return w.role == number && len(w.text) == 4 && w.unit == 0 && "1000" <= w.text && w.text < "2200"
}

// sibling reports whether two words are facts of one sort.
func sibling(a, b *word) bool {
	return a.role == b.role && a.unit == b.unit && a.isYear() == b.isYear()
}

// partner returns the wanted word that is nearest to the said word i, or zero.
func (c *comparison) partner(i int, wanted func(*word) bool) int {
	for away := 1; away <= contextWidth; away++ {
		for _, k := range [...]int{i - away, i + away} {
			if 0 < k && k < len(c.said) && c.said[k].sentence == c.said[i].sentence && wanted(&c.said[k]) {
				return k
			}
		}
	}
	return 0
}

// closerSibling returns an unused word of the same sort as the cited word j that
// stands close to anchor, where j does not; or else zero.
func (c *comparison) closerSibling(j, anchor int) (found int) {
	for _, step := range [...]int{-1, +1} {
		for k := anchor + step; c.cited[k].role != stop && c.cited[k].key != "and" && (k-anchor)*step <= contextWidth; k += step {
			if c.cited[k].matches(&c.cited[j]) {
				return 0
			}
			if c.use[k] == 0 && sibling(&c.cited[k], &c.cited[j]) {
				found = k
			}
		}
	}
	return found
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
