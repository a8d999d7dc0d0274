package answer

// shown replaces a unit's belief once the unit is part of a claim or a place.
const shown = -1

// place returns the run of units that is most worth reading, among those that
// have not been shown.
func (r *Reading) place(beliefs []float64) (Quote, bool) {
	first, last, most := 0, 0, 0.0
	for from := range r.Units {
		q, related := Quote{Span: r.Units[from].Span}, false
		for to := from; to < len(r.Units) && beliefs[to] > 0 && (to == from || r.joins(from, to)); to++ {
			q.Span[1], q.belief = r.Units[to].Span[1], q.belief+beliefs[to]
			related = related || r.Units[to].Rank[coversFramed] > 0
			if worth := q.worth(placeCost); related && worth > most && !r.dangles(from, to, beliefs) {
				first, last, most = from, to, worth
			}
		}
	}
	if most == 0 {
		return Quote{}, false
	}
	if r.leansBack(first, last) && beliefs[first-1] != shown {
		first--
	}
	end, _ := r.withQualifiers(first, last, beliefs)
	if r.Units[last].leads() {
		end, _ = r.endOfList(last, beliefs)
	}
	// One option of a blank form would pass for the one that was chosen.
	for r.hasRoom(first, last, beliefs) && (last < end || r.Units[last].isStray() && r.Units[last+1].isStray()) {
		last++
	}
	return r.quote(first, last, beliefs), true
}

// hasRoom reports whether a run of units can take in the next.
func (r *Reading) hasRoom(first, last int, beliefs []float64) bool {
	return last+1 < len(r.Units) && beliefs[last+1] != shown && r.joins(first, last+1)
}

// dangles reports whether a run of units would end by introducing something that
// has been shown already, or that it has no room for.
func (r *Reading) dangles(first, last int, beliefs []float64) bool {
	return r.governs(last) && (beliefs[last+1] == shown || last > first && r.Units[last].leads() && !r.joins(first, last+1))
}
