package main

import (
	"errors"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/codec"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

// history is the state between rounds. It holds only what the model said; the
// other side of the conversation is rebuilt from the host's input.
type history struct {
	Turns []turn `json:"turns"`
}

type turn struct {
	Said message `json:"said"`
	// Seen is how far the run had come when the model spoke.
	Seen progress `json:"seen"`
}

// progress counts the entries of an [abi.ReasonInput], whose lists only grow.
type progress struct {
	Evidence int `json:"evidence"`
	Results  int `json:"results"`
	Claims   int `json:"claims"`
}

func progressOf(in abi.ReasonInput) progress {
	return progress{len(in.Evidence), len(in.Results), len(in.Claims)}
}

func (t turn) answered() bool { return len(t.Said.ToolCalls) == 0 }

// mendable reports whether other words or quotes could get a claim validated.
func mendable(claim abi.PriorClaim) bool {
	return claim.Status == "rejected" || slices.Contains(claim.Codes, "unchecked")
}

func reason(in abi.ReasonInput) (out abi.ReasonOutput, err error) {
	var past history
	if len(in.State) > 0 {
		if err := codec.Unmarshal(in.State, &past); err != nil {
			return out, errors.New("reading the state: " + err.Error())
		}
	}
	if n := len(past.Turns); n > 0 && past.Turns[n-1].answered() && !slices.ContainsFunc(in.Claims[past.Turns[n-1].Seen.Claims:], mendable) {
		return out, nil // the answer stands
	}
	model, err := configuredEndpoint()
	if err != nil {
		return out, err
	}
	tools := describeTools(in.Tools)
	said, err := consult(model, in, past, tools)
	if err != nil {
		return out, err
	}
	if len(said.ToolCalls) > 0 {
		out.Requests, err = toolRequests(said.ToolCalls, tools, len(past.Turns))
	} else {
		out.Claims, err = readClaims(said.Content, in)
		if model.cut && len(out.Claims) == 0 {
			err = errors.New("the model found no answer, but its context held only part of the evidence; raise OLLAMA_CONTEXT_LENGTH, or lower top_k")
		}
		// The model gets one second chance, so only its first answer waits for a verdict.
		out.Again = len(out.Claims) > 0 && in.RoundsLeft > 0 && !slices.ContainsFunc(past.Turns, turn.answered)
		said = message{Role: said.Role, Content: said.Content}
	}
	if err == nil && (out.Again || len(out.Requests) > 0) {
		past.Turns = append(past.Turns, turn{said, progressOf(in)})
		out.State, err = codec.Marshal(&past)
	}
	return out, err
}

// consult gets the model's next move. While it may call tools it cannot be held
// to the answer's schema, so it is asked again if it answers in another form.
func consult(model *endpoint, in abi.ReasonInput, past history, tools []tool) (message, error) {
	conversation := transcript(in, past)
	if len(tools) > 0 && in.RoundsLeft > 0 {
		said, err := model.ask(request{Messages: withInstructions(reasonInstructions(in, true), conversation), Tools: tools})
		if refused, ok := errors.AsType[*statusError](err); ok && refused.lacksTools() {
			guest.Warn("the model cannot call tools, so it answers from the evidence at hand: " + excerpt(refused.Message))
		} else if err != nil || len(said.ToolCalls) > 0 {
			return said, err
		} else if _, err := readClaims(said.Content, in); err == nil {
			return said, nil
		}
	}
	said, err := model.askInFormat(withInstructions(reasonInstructions(in, false), conversation), strictFormat("answer", answerSchema))
	if err == nil && len(said.ToolCalls) > 0 {
		err = malformed("it calls a tool, although none was offered", content(said.ToolCalls[0].Function.Name))
	}
	return said, err
}

func withInstructions(instructions string, conversation []message) []message {
	return append([]message{{Role: "system", Content: content(instructions)}}, conversation...)
}
