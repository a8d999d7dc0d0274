package answer

import (
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/record"
)

// Restated is the state of the move in which an agent gives a question, once its
// run has opened and the spec is fixed.
type Restated struct {
	Question string `json:"question"`
}

// question returns the spec's description, and a line for each other question that
// an agent gave.
func question(run *record.Run, blobs record.BlobReader) (string, error) {
	descriptor := run.Meta.Descriptor
	if !descriptor.HasAgent() {
		return run.Spec.Description, nil
	}
	questions := []string{run.Spec.Description}
	for call := range run.Trace.Calls() {
		if call.Function != descriptor.Workflow.Reasoner {
			continue
		}
		output, err := call.Output.Bytes(blobs, nil)
		if err != nil {
			return "", err
		}
		var move struct {
			State Restated `json:"state"`
		}
		if json.Unmarshal(output, &move) == nil && move.State.Question != "" {
			questions = append(questions, move.State.Question)
		}
	}
	if len(questions) > 1 && questions[0] == record.QuestionNotStated {
		questions = questions[1:]
	}
	return strings.Join(questions, "\n"), nil
}
