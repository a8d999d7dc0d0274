package answer

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/record"
)

// Restated is the state of the move in which an agent gives a question, once its
// run has opened and the spec is fixed.
type Restated struct {
	Question string `json:"question"`
}

// Question returns a spec's description, and a line for each other question among
// an agent's moves.
func Question(description string, moves [][]byte) string {
	questions := []string{description}
	for _, text := range moves {
		var move struct {
			State Restated `json:"state"`
		}
		if json.Unmarshal(text, &move) == nil && move.State.Question != "" {
			questions = append(questions, move.State.Question)
		}
	}
	if len(questions) > 1 {
		questions = slices.DeleteFunc(questions, func(question string) bool { return question == record.QuestionNotStated })
	}
	return strings.Join(questions, "\n")
}

func questionOf(run *record.Run, blobs record.BlobReader) (string, error) {
	descriptor := run.Meta.Descriptor
	if !descriptor.HasAgent() {
		return run.Spec.Description, nil
	}
	var moves [][]byte
	for call := range run.Trace.Calls() {
		if call.Function != descriptor.Workflow.Reasoner {
			continue
		}
		move, err := call.Output.Bytes(blobs, nil)
		if err != nil {
			return "", err
		}
		moves = append(moves, move)
	}
	return Question(run.Spec.Description, moves), nil
}
