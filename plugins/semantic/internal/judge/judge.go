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

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words"
	"github.com/spanseal/spanseal/plugins/semantic/internal/language"
	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
)

// The least probability of entailment that validates a claim. The model favours
// a claim that is close to one sentence, and doubts one that joins several.
const (
	leastFromOne     = 0.9
	leastFromSeveral = 0.5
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
	for _, claim := range in.Claims {
		if isOpen(claim) && isSupported(m, claim, &in) {
			out.Verdicts = append(out.Verdicts, abi.Verdict{Claim: claim.ID, Ruling: abi.Pass, Basis: abi.ByModel, Inference: inference})
		}
	}
	return out, nil
}

func isOpen(claim abi.CheckedClaim) bool { return claim.Kind == abi.Derived && !claim.Settled }

// isSupported asks, if several documents are required, that each entail the
// claim by itself.
func isSupported(m *model.Model, claim abi.CheckedClaim, in *abi.CheckInput) bool {
	statement := words.Plain(claim.Statement)
	cited := citedProse(claim, in.Evidence)
	if in.MinSupports <= 1 {
		return entails(m, cited, statement)
	}
	documents := map[string][]words.Sentence{}
	for _, sentence := range cited {
		documents[sentence.Document()] = append(documents[sentence.Document()], sentence)
	}
	witnesses := 0
	for _, sentences := range documents {
		if entails(m, sentences, statement) {
			witnesses++
		}
	}
	return witnesses >= in.MinSupports
}

func entails(m *model.Model, cited []words.Sentence, statement string) bool {
	said := words.Terms(statement)
	p := choosePremise(cited, said)
	if len(p) == 0 {
		return false
	}
	text := p.text()
	if !m.Fits(text, statement) || !language.Known(m, text) || !language.Known(m, statement) || isBlind(said, p) {
		return false
	}
	least := float32(leastFromSeveral)
	if len(p) == 1 {
		least = leastFromOne
	}
	return m.Classify(text, statement).Entailment >= least
}
