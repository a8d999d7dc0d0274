package grounding

import (
	"slices"
	"strconv"
	"strings"
)

// quantities holds the keys of some words, each with the units that it has.
type quantities map[string][]string

func (q quantities) add(words []word) {
	for _, w := range words {
		if w.kind != plain && !slices.Contains(q[w.key], w.unit) {
			q[w.key] = append(q[w.key], w.unit)
		}
	}
}

// givesOtherUnit reports whether a number always comes with a unit, and never
// with that of w.
func (q quantities) givesOtherUnit(w word) bool {
	return w.unit != "" && !slices.Contains(q[w.key], w.unit) && !slices.Contains(q[w.key], "")
}

// mentions holds whatever some words could be taken to name.
type mentions map[string]bool

func (m mentions) add(words []word) {
	for _, w := range words {
		m[w.key] = true
		if w.kind != plain {
			m[root(w)] = true
		}
		if place := slices.Index(ordinals, strings.ToLower(w.text)); place >= 0 {
			m[strconv.Itoa(place+1)] = true
		}
	}
}

// has reports whether any word of a fact is mentioned in any form.
func (m mentions) has(f fact) bool {
	return slices.ContainsFunc(f.words, func(w word) bool {
		return m[w.key] || m[root(w)] || w.kind == month && m[strings.TrimRight(strconv.Itoa(months[w.key]), "0")]
	})
}

// root is what "Canada" shares with "Canadian", and "1.5m" with "1,500,000".
func root(w word) string {
	if w.kind == number {
		return strings.Trim(strings.Replace(w.key, "#", "", 1), "0")
	}
	return strings.ToLower(w.key[:min(len(w.key), 3)]) + "…"
}
