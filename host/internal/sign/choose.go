package sign

import "slices"

// Choose returns the envelopes that an export of runs needs. One that also
// names other runs has them reported as missing, so it is partial, and is left
// out where complete ones by the same signers cover as much.
func Choose(envelopes []*Envelope, runs []Subject) (complete, partial []*Envelope) {
	exported := map[string]bool{}
	for _, run := range runs {
		exported[run.RunID] = true
	}
	type word struct {
		signer string
		Subject
	}
	// The signers are as each envelope names them: no key is at hand here.
	words := func(e *Envelope) (words []word) {
		for _, subject := range e.Subjects {
			for _, signature := range e.sealed.Signatures {
				if exported[subject.RunID] {
					words = append(words, word{signature.KeyID, subject})
				}
			}
		}
		return words
	}
	covered, seen := map[word]bool{}, map[string]bool{}
	for _, e := range envelopes {
		name := e.FileName()
		if e.Err != nil || seen[name] {
			continue
		}
		seen[name] = true
		if slices.ContainsFunc(e.Subjects, func(s Subject) bool { return !exported[s.RunID] }) {
			partial = append(partial, e)
			continue
		}
		complete = append(complete, e)
		for _, w := range words(e) {
			covered[w] = true
		}
	}
	return complete, slices.DeleteFunc(partial, func(e *Envelope) bool {
		return !slices.ContainsFunc(words(e), func(w word) bool { return !covered[w] })
	})
}
