package verify

import (
	"bytes"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// minCopiedBytes is the length from which a match is taken for a copy, not chance.
const minCopiedBytes = 16

// RepeatedContext finds a check that repeated document text which the run did
// not retrieve. A check is shown the text around each passage; the trace holds
// that by reference, but whatever the check sends, logs or says stands in full.
// It notices copies, not a plugin that hides text on purpose.
func (r Result) RepeatedContext() (check record.Ref, docID string, err error) {
	if r.Withheld || r.Materials.Corpus == nil {
		return "", "", nil
	}
	passages := retrievedBy(r.Run)
	for call := range r.Run.Trace.Calls() {
		var said []byte
		for _, hole := range call.Input.Holes {
			if _, isPassage := passages[passage{hole.DocID, hole.Span}]; isPassage {
				continue
			}
			if said == nil {
				if said, err = r.saidBy(call); err != nil {
					return "", "", err
				}
			}
			context, err := r.Materials.Corpus.Cut(hole.DocID, hole.Span)
			if err != nil {
				return "", "", err
			}
			if r.repeats(said, context) {
				return call.Function, hole.DocID, nil
			}
		}
	}
	return "", "", nil
}

// saidBy joins all that a call gave out.
func (r Result) saidBy(call *record.Call) ([]byte, error) {
	result, err := call.Result(blob.Reader(r.Materials.Blobs))
	parts := append(result.Blobs, result.Output)
	for _, log := range result.Logs {
		parts = append(parts, []byte(log.Text))
	}
	if result.Fault != nil {
		parts = append(parts, []byte(result.Fault.Detail))
	}
	for _, effect := range result.Effects {
		parts = append(parts, effect.Request.Head, effect.Request.Body)
	}
	return bytes.Join(parts, []byte{0}), err
}

func (r Result) repeats(said []byte, context string) bool {
	for at := 0; at+minCopiedBytes <= len(context); at++ {
		piece := context[at : at+minCopiedBytes]
		if bytes.Contains(said, []byte(piece)) && !r.retrieved(piece) {
			return true
		}
	}
	return false
}

func (r Result) retrieved(text string) bool {
	return slices.ContainsFunc(r.Ledger.Items(), func(item *rules.Item) bool {
		return strings.Contains(item.Text, text) || slices.ContainsFunc(item.Outline, func(block abi.Block) bool { return strings.Contains(block.Text, text) })
	})
}
