// Package judge validates paraphrases with a small model of entailment.
//
// Such a model reads only a few sentences well, so it is shown those that bear
// on the claim. It is also sure and wrong about some kinds of claim, and on
// those it is not asked. It never rejects: it calls too many true claims
// contradictions, and a later check may still validate what it leaves.
package judge

import (
	"errors"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words"
	"github.com/spanseal/spanseal/plugins/semantic/internal/language"
	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
)

// The least probability of entailment that validates a claim. The model favours
// one that is close to a single sentence. It doubts one that joins several, and
// the more so the longer it is, so there the words must make up for that.
const (
	leastForRule      = 0.96
	leastFromSeveral  = 0.7
	leastForLongClaim = 0.2
	// longClaim counts content words, and mostMissing is the share of them that a
	// joined premise may lack, unless the model is sure.
	longClaim   = 8
	mostMissing = 0.3
	sure        = 0.9
	// mostContradiction is the probability at which the closest sentence is taken to
	// say otherwise, whatever the rest say.
	mostContradiction = 0.4
)

const inference = "a small model judged that the cited sentences entail the statement, which is an opinion and not a proof"

// Check passes each derived claim that the model finds entailed, and gives no
// verdict on the others. Without a model it gives none at all.
func Check(in abi.CheckInput) (out abi.CheckOutput, err error) {
	if !slices.ContainsFunc(in.Claims, isOpen) {
		return out, nil
	}
	m, err := model.Open(model.Judge)
	if errors.Is(err, model.ErrAbsent) {
		return out, nil
	}
	if err != nil {
		return out, err
	}
	prose := proseOf(in.Evidence)
	for _, claim := range in.Claims {
		if isOpen(claim) && isSupported(m, words.Plain(claim.Statement), prose.citedBy(claim), in.MinSupports) {
			out.Verdicts = append(out.Verdicts, abi.Verdict{Claim: claim.ID, Ruling: abi.Pass, Basis: abi.ByModel, Inference: inference})
		}
	}
	return out, nil
}

func isOpen(claim abi.CheckedClaim) bool { return claim.Kind == abi.Derived && !claim.Settled }

// isSupported asks, if several documents are required, that each entail the
// claim by itself.
func isSupported(m *model.Model, statement string, cited []words.Sentence, minSupports int) bool {
	// The model overlooks a title or a "No" before a sentence that it is shown.
	if words.HasContext(statement) || !language.KnownQuestion(m, statement) {
		return false
	}
	if minSupports <= 1 {
		return judge{m, words.NewPool(cited)}.follows(statement)
	}
	documents := map[string][]words.Sentence{}
	for _, sentence := range cited {
		documents[sentence.Document()] = append(documents[sentence.Document()], sentence)
	}
	witnesses := 0
	for _, sentences := range documents {
		if (judge{m, words.NewPool(sentences)}).follows(statement) {
			witnesses++
		}
	}
	return witnesses >= minSupports
}

// judge holds claims to some sentences.
type judge struct {
	model *model.Model
	pool  *words.Pool
}

// follows also accepts "A, and B" if each half follows.
func (j judge) follows(statement string) bool {
	if j.entails(statement) {
		return true
	}
	first, second, joined := strings.Cut(statement, ", and ")
	isList := strings.Contains(first, ",") || len(strings.Fields(second)) < 4
	return joined && !isList && j.entails(first+".") && j.entails(second)
}

// entails tells a rule from an event. A rule stands in one sentence with its
// conditions, and words from another would only make it a different rule. A
// report spreads an event over several, and stays true with a detail left out.
func (j judge) entails(statement string) bool {
	c := newClaim(statement, j.pool)
	switch {
	case len(c.premise) == 0 || c.isBlind():
		return false
	case c.isEvent():
		return j.reports(c)
	default:
		return j.states(c)
	}
}

func (j judge) states(c claim) bool {
	closest := c.premise[0]
	shown, others := c.premise[:1], c.premise[1:]
	if len(others) > 0 && leansOn(closest, others[0]) {
		shown, others = premise{others[0], closest}, others[1:]
	}
	// "At least" may have brought in another sentence, which the model is not shown.
	if c.borrowsFrom(others) || addsOverlooked(c.terms, shown.terms()) || c.changesForce() || j.relation(shown.text(everyHeading), c.text).Entailment < leastForRule {
		return false
	}
	// What looks like a lost condition may be there in other words.
	return !dropsCondition(closest.Terms, c.terms) || j.relation(c.text, closest.Text).Entailment >= sure
}

func (j judge) reports(c claim) bool {
	closest := j.relation(c.premise[:1].text(c.needsHeadings), c.text)
	// A claim that mixes two events up has all its words from them.
	if len(c.premise) == 1 || closest.Contradiction >= mostContradiction && len(c.missing) == 0 {
		return closest.Entailment >= sure
	}
	least, content := float32(leastFromSeveral), len(words.Content(c.terms))
	switch {
	case float64(len(c.missing)) > mostMissing*float64(content):
		least = sure
	case content >= longClaim:
		least = leastForLongClaim
	}
	whole := j.relation(c.premise.text(c.needsHeadings), c.text)
	return whole.Entailment >= least && whole.Entailment > whole.Contradiction
}

// relation is all zeros for texts that are too long for the model.
func (j judge) relation(premise, statement string) model.Relation {
	if !j.model.Fits(premise, statement) {
		return model.Relation{}
	}
	return j.model.Classify(premise, statement)
}
