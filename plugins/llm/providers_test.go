package main

import (
	"cmp"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/llm/chatmock"
)

func reply(status int, body string) chatmock.Step {
	return func(w http.ResponseWriter, _ chatmock.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func efforts(mock *chatmock.Mock) (sent []string) {
	for _, r := range mock.Requests() {
		sent = append(sent, r.ReasoningEffort)
	}
	return sent
}

var toolsNeedNoEffort = chatmock.Fail(400, "invalid_request_error", "Function tools with reasoning_effort are not supported for m in "+
	"/v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.")

func TestAModelThatTakesToolsOnlyWithoutReasoning(t *testing.T) {
	for options, own := range map[string]string{`{}`: "", `{"reasoning_effort":"low"}`: "low"} {
		host, mock := newHost(t, func(w http.ResponseWriter, r chatmock.Request) {
			switch {
			case r.Tools == nil:
				chatmock.Quote(retention)(w, r)
			case r.ReasoningEffort == "none":
				chatmock.Call("search", `{"query":"logs"}`)(w, r)
			default:
				toolsNeedNoEffort(w, r)
			}
		})
		host.Config["options"] = options
		in := withTools()
		in.RoundsLeft = 2
		equal(t, len(round(t, host, &in).Requests), 1)
		equal(t, len(round(t, host, &in).Requests), 1)
		equal(t, len(round(t, host, &in).Claims), 1)
		equal(t, efforts(mock), []string{own, "none", "none", own})
	}
}

func TestAModelThatCannotStopReasoningAnswersWithoutTools(t *testing.T) {
	host, mock := newHost(t, toolsNeedNoEffort,
		chatmock.Fail(400, "invalid_request_error", "Unsupported value: 'reasoning_effort' does not support 'none' with this model."), chatmock.Quote(retention))
	in := withTools()
	equal(t, len(round(t, host, &in).Claims), 1)
	equal(t, efforts(mock), []string{"", "none", ""})
}

func TestTheModelHearsOfBrokenArguments(t *testing.T) {
	host, mock := newHost(t, chatmock.Call("text_upper", `{"input": "a`), chatmock.Call("search", `[]`, "search", `{"query":"a"}`))
	in := withTools()
	first := round(t, host, &in)
	equal(t, len(first.Requests), 0)
	equal(t, first.Again, true)
	equal(t, round(t, host, &in).Requests, []abi.ToolRequest{{Name: "call_1_1", Tool: "search", Input: abi.JSON(`{"query":"a"}`)}})
	contains(t, mock.Requests()[1].Messages[3].Content, `must be one JSON object, and were: {\"input\": \"a`)
}

func TestAzure(t *testing.T) {
	key := abi.SecretPlaceholder("model_key")
	for header, value := range map[string]string{"api-key": key, "Authorization": "Bearer " + key} {
		host, _ := newHost(t, chatmock.Answer())
		host.Config["url"] = "http://127.0.0.1:1/openai/deployments/X?api-version=2024-10-21"
		mock := chatmock.New("", chatmock.Quote(retention))
		host.HTTP = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			equal(t, r.URL.RequestURI(), "/openai/deployments/X/chat/completions?api-version=2024-10-21")
			if r.Header.Get(header) != value {
				reply(401, `{"error":{"code":"401","message":"Access denied"}}`)(w, chatmock.Request{})
				return
			}
			r.URL.Path = "/v1/chat/completions"
			mock.ServeHTTP(w, r)
		})
		in := question()
		equal(t, len(round(t, host, &in).Claims), 1)
		value = "another key"
		contains(t, failure(t, host, exportReason, question()), "check the key")
	}
}

func TestThoughtsGoBackWithAnAnswerToo(t *testing.T) {
	for name, want := range map[string]chatmock.Message{"reasoning": {Reasoning: new("hmm")}, "reasoning_content": {ReasoningContent: new("")}} {
		want.Role, want.Content = "assistant", wrongAnswer
		host, mock := newHost(t, chatmock.Finish("stop", map[string]any{"content": wrongAnswer, name: cmp.Or(want.Reasoning, want.ReasoningContent)}))
		in := withTools()
		round(t, host, &in)
		in.Claims = []abi.PriorClaim{{ID: "c", Status: "rejected"}}
		round(t, host, &in)
		equal(t, mock.Requests()[1].Messages[2], want)
	}
}

const wrongAnswer = `{"claims":[{"supports":[{"source":"E2","quote":"three"}],"statement":"Three years.","confidence":1}]}`

func geminiQuota(id string) chatmock.Step {
	return reply(429, `[{"error":{"code":429,"message":"Quota exceeded.","status":"RESOURCE_EXHAUSTED","details":[
		{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"`+id+`"}]},
		{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"38.5s"}]}}]`)
}

func TestGeminisPauseIsInItsBody(t *testing.T) {
	pauses := recordPauses(t)
	host, _ := newHost(t, geminiQuota("GenerateRequestsPerMinutePerProjectPerModel"), chatmock.Quote(retention),
		geminiQuota("GenerateRequestsPerDayPerProjectPerModel"))
	in := question()
	equal(t, len(round(t, host, &in).Claims), 1)
	contains(t, failure(t, host, exportReason, question()), "429: Quota exceeded; the account's quota is used up")
	equal(t, *pauses, []time.Duration{38500 * time.Millisecond})
}
