package answer

import (
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// Features by which sentences are ranked. To cover the subject is to have its
// stems, each counting by its weight, and similar words counting in part.
const (
	covers        = iota // the sentence covers the subject
	coversExactly        // it does with the very stems
	coversClosely        // it does within a few words
	coversRare           // it has stems that few sentences of the evidence have
	coversAlone          // it has a stem that the rest of its passage lacks
	coversFirst          // it is the first of its passage to have them
	coversNumbers        // it has the question's numbers
	previousAdds         // the sentence before has stems that it lacks
	pronounAdds          // and it opens with a pronoun
	earlierNames         // any sentence before has names that it lacks
	nextAdds             // the sentence after has stems that it lacks
	passageCovers        // its passage covers the subject
	passageScore         // its passage's score as a share of the best
	sharesGrammar        // it has the question's grammar words
	length               // its words
	givesAmount          // it has a new number that is no year, and an amount is wanted
	countsSubject        // it has a new number just before a stem, and an amount is wanted
	givesNumber          // it has a new number, and a date is wanted
	givesYear            // it has a new year, and a date is wanted
	givesName            // it has a new capitalised word, and a name is wanted
	givesPronoun         // it opens with a pronoun, and a name is wanted
	startsWith           // it has a stem early, and so is about it
	rankFeatures
)

// Features by which a sentence is judged to bear on the question or not. Those
// without a comment repeat a feature above.
const (
	bias = iota
	bearsExactly
	bearsClosely
	bearsStart
	bearsContext  // the sentence before, or what it stands under, has stems that it lacks
	bearsPairs    // it has the question's pairs of words, grammar too
	passageFinds  // the weight of the stems that its passage has
	passageMisses // and of those that it lacks
	passageExact  // its cover by the very stems
	passageDwells // its cover by stems that it has more than once
	passageLength // its words: a long passage has more by chance
	rarestFound   // the greatest weight of a stem that its passage has
	nameAbsent    // no passage has some name or number of the question
	corpusLacks   // the share of the subject that is nowhere in the corpus
	corpusSize    // a large corpus has more by chance
	unnoted       // the same if no notes give it, and the evidence only hints at it
	wantsAmount   // an amount is wanted
	bearsAmount
	// A few pages are mostly on one subject, so that any question put to them
	// has some of their words. These count as far as the corpus is small.
	small
	smallLacks
	smallDwells
	smallLength
	bearFeatures
)

// inherited is how much a stem counts in a sentence that only stands under it,
// as "Leave" above "It is 25 days." In one that is direct, and in a row, it
// counts in full.
const inherited = 0.75

// layoutOdds is what a sentence gains in log odds if it describes the very term
// that was asked about, and what an aside loses. It is not fitted, since XQuAD
// has no layout.
const layoutOdds = 2

// largestFitted is the most chunks in any corpus that the model was fitted on.
// A larger one counts as that size.
const largestFitted = 6000

// smallBelow is the number of chunks from which a corpus is not small at all.
const smallBelow = 60

// Overlap marks the two cases that need no model.
type Overlap uint8

// How much of the subject a sentence has.
const (
	Partial Overlap = iota
	// Complete is every stem, in it or above it, which bears on a question
	// however common they are.
	Complete
	// Stray does not, however rare its stems. It is one stem, even with its
	// context, out of three or more or beside an unknown name; or it is a row that
	// only its table's head fits, when something else was asked for.
	Stray
)

// Candidate is a sentence of the evidence, as the model sees it.
type Candidate struct {
	Evidence int
	Span     abi.Span
	Overlap  Overlap
	// Layout is what its place on the page adds to its rank.
	Layout float64
	Rank   [rankFeatures]float64
	Bear   [bearFeatures]float64
}

// Candidates describes the sentences of the evidence that have anything in
// common with the question, or follow one that has.
func Candidates(in abi.ReasonInput) []Candidate {
	asked := newSubject(in.Question, in.Notes)
	if len(asked.stems) == 0 {
		return nil
	}
	r, passages, bestScore := newReader(asked), make([]passage, len(in.Evidence)), 0.0
	d := describer{reader: r}
	for i := range in.Evidence {
		passages[i] = r.read(&in.Evidence[i])
		bestScore = max(bestScore, in.Evidence[i].Score)
	}
	for i := 0; i < len(passages) && r.headed; i++ {
		// Beside the section itself, an echo is its entry in a table of contents.
		passages[i].statements = slices.DeleteFunc(slices.Clone(passages[i].statements), func(s statement) bool { return s.echo })
	}
	d.weigh(passages)
	shared := d.describeEvidence(passages)
	candidates := make([]Candidate, 0, len(r.statements))
	for i, p := range passages {
		if shared.Evidence = i; bestScore > 0 {
			shared.Rank[passageScore] = max(in.Evidence[i].Score, 0) / bestScore
		}
		candidates = d.appendPassage(candidates, shared, p)
	}
	return candidates
}
