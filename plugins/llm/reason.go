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
	Turns  []turn `json:"turns"`
	Quirks quirks `json:"quirks"`
}

type turn struct {
	Said message `json:"said"`
	// Seen is how far the run had come when the model spoke.
	Seen   progress     `json:"seen"`
	Broken []brokenCall `json:"broken,omitempty"`
}

// brokenCall is a tool call that was not made, as its arguments were no JSON object.
type brokenCall struct {
	Request   string `json:"request"`
	Arguments string `json:"arguments"`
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

func (t turn) calledTools() bool { return len(t.Said.ToolCalls) > 0 }
func (t turn) answered() bool    { return !t.calledTools() }

func validated(claim abi.PriorClaim) bool { return claim.Status == "validated" }
func misquoted(claim abi.PriorClaim) bool { return slices.Contains(claim.Codes, "quote_not_found") }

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
	model.quirks = past.Quirks
	out, err = move(model, in, past)
	if err == nil && model.cut && len(out.Claims) == 0 && out.State == nil {
		err = errors.New("the model found no answer, but its context held only part of the evidence; raise OLLAMA_CONTEXT_LENGTH, or lower top_k")
	}
	return out, err
}

// move lets the model write, and falls back on [pick] if that proves too hard for it.
func move(model *endpoint, in abi.ReasonInput, past history) (abi.ReasonOutput, error) {
	if mode, _ := guest.Config("mode"); mode == "pick" {
		return pick(model, in)
	}
	// One sentence cannot stand for several sources, or for work with tools.
	mayPick := in.MinSupports <= 1 && !slices.ContainsFunc(past.Turns, turn.calledTools) && !slices.ContainsFunc(in.Claims, validated)
	if mayPick && slices.ContainsFunc(in.Claims, misquoted) {
		guest.Warn("the model misquoted, so it is asked to pick a sentence")
		out, err := pick(model, in)
		if _, botched := errors.AsType[unusable](err); botched {
			return out, nil // the rejected claims tell what happened
		}
		return out, err
	}
	out, err := write(model, in, past)
	if _, botched := errors.AsType[unusable](err); botched && mayPick {
		guest.Warn("the model is asked to pick a sentence, since " + err.Error())
		// An abstention will not do, or the failure would pass for a lack of evidence.
		if easier, _ := pick(model, in); len(easier.Claims)+len(easier.Closest) > 0 {
			return easier, nil
		}
	}
	return out, err
}

// write has the model call tools, or make claims in its own words.
func write(model *endpoint, in abi.ReasonInput, past history) (out abi.ReasonOutput, err error) {
	tools := describeTools(in.Tools)
	said, err := consult(model, in, past, tools)
	if err != nil {
		return out, err
	}
	now := turn{Said: said, Seen: progressOf(in)}
	if now.calledTools() {
		out.Requests = now.toolRequests(tools, len(past.Turns))
		out.Again = len(out.Requests) == 0 // the model has still to hear that its calls were broken
	} else {
		out.Claims, err = readClaims(said.Content, in)
		// The model gets one second chance, so only its first answer waits for a verdict.
		out.Again = len(out.Claims) > 0 && in.RoundsLeft > 0 && !slices.ContainsFunc(past.Turns, turn.answered)
	}
	if err == nil && (out.Again || len(out.Requests) > 0) {
		past.Turns, past.Quirks = append(past.Turns, now), model.quirks
		out.State, err = codec.Marshal(&past)
	}
	return out, err
}

// consult gets the model's next move. While it may call tools it cannot be held
// to the answer's schema, so it is asked again if it answers in another form.
func consult(model *endpoint, in abi.ReasonInput, past history, tools []tool) (message, error) {
	if len(tools) > 0 && in.RoundsLeft > 0 && !model.NoTools {
		said, err := model.ask(request{Messages: withInstructions(reasonInstructions(in, true), transcript(in, past, true)), Tools: tools})
		if err != nil && !model.NoTools {
			return said, err
		}
		if _, unread := readClaims(said.Content, in); unread == nil || len(said.ToolCalls) > 0 {
			return said, nil
		}
	}
	said, err := model.askInFormat(withInstructions(reasonInstructions(in, false), transcript(in, past, false)), strictFormat("answer", answerSchema(in)))
	if err == nil && len(said.ToolCalls) > 0 {
		err = malformed("it calls a tool, although none was offered", content(said.ToolCalls[0].Function.Name))
	}
	return said, err
}

func withInstructions(instructions string, conversation []message) []message {
	return append([]message{{Role: "system", Content: content(instructions)}}, conversation...)
}
