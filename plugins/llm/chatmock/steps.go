package chatmock

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/llm/internal/control"
)

// Tokens is what each completion says that it cost.
const Tokens = 120

type members = map[string]any

// Finish replies with the given members of a message, and a finish reason.
func Finish(reason string, message map[string]any) Step {
	return func(w http.ResponseWriter, r Request) {
		whole := members{"role": "assistant", "content": nil, "refusal": nil, "annotations": []any{}}
		for name, value := range message {
			whole[name] = value
		}
		writeJSON(w, http.StatusOK, members{
			"id": "chatcmpl-mock", "object": "chat.completion", "created": 0, "model": r.Model,
			"choices": []members{{"index": 0, "message": whole, "logprobs": nil, "finish_reason": reason}},
			"usage":   members{"prompt_tokens": Tokens - 20, "completion_tokens": 20, "total_tokens": Tokens},
		})
	}
}

// Say replies with text.
func Say(text string) Step { return Finish("stop", members{"content": text}) }

// Call replies with tool calls, given as pairs of a name and JSON arguments.
// A name is as the model sees it: "web_fetch" for web.fetch.
func Call(pairs ...string) Step {
	return func(w http.ResponseWriter, r Request) {
		var calls []members
		for i := 0; i < len(pairs); i += 2 {
			calls = append(calls, members{
				"id": fmt.Sprintf("call_mock%dx%d", len(r.Messages), i), "type": "function",
				"function": members{"name": pairs[i], "arguments": pairs[i+1]},
			})
		}
		Finish("tool_calls", members{"tool_calls": calls})(w, r)
	}
}

// Fail replies with the API's error object. headers are pairs of a name and a value.
func Fail(status int, errorType, message string, headers ...string) Step {
	return func(w http.ResponseWriter, _ Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		writeJSON(w, status, members{"error": members{"message": message, "type": errorType, "param": nil, "code": nil}})
	}
}

// Claim is a statement and the quotes on which it rests.
type Claim struct {
	Statement string
	Quotes    []string
}

// Answer replies as a model would to llm.reason, and abstains if given no
// claim. Each quote cites the first evidence that holds it, or else E1.
func Answer(claims ...Claim) Step {
	return func(w http.ResponseWriter, r Request) {
		if r.ResponseFormat != nil && r.ResponseFormat.JSONSchema.Name == "pick" {
			pick(claims, r)(w, r)
			return
		}
		list := []members{}
		for _, claim := range claims {
			supports := []members{}
			for _, quote := range claim.Quotes {
				supports = append(supports, members{"source": r.sourceOf(quote), "quote": quote})
			}
			list = append(list, members{"supports": supports, "statement": claim.Statement, "confidence": 0.9})
		}
		text, _ := json.Marshal(members{"claims": list}) // strings and numbers always encode
		Say(string(text))(w, r)
	}
}

// pick replies to a request for one sentence with the first quote. It abstains
// on the plugin's control question, as a capable model does.
func pick(claims []Claim, r Request) Step {
	quote := "none"
	if len(claims) > 0 && len(claims[0].Quotes) > 0 && !strings.Contains(r.Messages[len(r.Messages)-1].Content, control.Question) {
		quote = claims[0].Quotes[0]
	}
	text, _ := json.Marshal(members{"quote": quote}) // a string always encodes
	return Say(string(text))
}

// Quote answers with one claim that is exactly its quote.
func Quote(sentence string) Step { return Answer(Claim{sentence, []string{sentence}}) }

// Judge replies as a model would to llm.entail, with one verdict for every
// claim: "entailed", "contradicted" or "unsupported". It gets the plugin's
// control claims right, as a capable model does.
func Judge(verdict string) Step {
	return func(w http.ResponseWriter, r Request) {
		var asked struct {
			Claims []struct{ Claim, Statement string }
		}
		_ = json.Unmarshal([]byte(r.Messages[len(r.Messages)-1].Content), &asked) // any other request gets no judgement
		list := []members{}
		for _, claim := range asked.Claims {
			list = append(list, members{"claim": claim.Claim, "reason": "The script says so.", "verdict": cmp.Or(controlVerdict(claim.Statement), verdict)})
		}
		text, _ := json.Marshal(members{"judgements": list}) // strings always encode
		Say(string(text))(w, r)
	}
}

func controlVerdict(statement string) string {
	at := slices.IndexFunc(control.Claims, func(c control.Claim) bool { return c.Statement == statement })
	switch {
	case at < 0:
		return ""
	case control.Claims[at].Entailed:
		return "entailed"
	}
	return "unsupported"
}

func (r Request) sourceOf(quote string) string {
	for _, message := range r.Messages {
		for line := range strings.Lines(message.Content) {
			var shown struct {
				Evidence []struct{ Source, Text string }
			}
			_ = json.Unmarshal([]byte(line), &shown) // any other line has no evidence
			for _, evidence := range shown.Evidence {
				if strings.Contains(evidence.Text, quote) {
					return evidence.Source
				}
			}
		}
	}
	return "E1"
}
