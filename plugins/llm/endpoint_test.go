package main

import (
	"testing"
	"time"

	"github.com/spanseal/spanseal/plugins/llm/chatmock"
)

func TestChatURL(t *testing.T) {
	for base, want := range map[string]string{
		"http://localhost:11434":                                         "http://localhost:11434/v1/chat/completions",
		" http://v100:8080/ ":                                            "http://v100:8080/v1/chat/completions",
		"https://a.example/v1/":                                          "https://a.example/v1/chat/completions",
		"https://a.example/api":                                          "https://a.example/api/v1/chat/completions",
		"https://a.example/v1beta/openai/":                               "https://a.example/v1beta/openai/chat/completions",
		"https://a.example/v1/chat/completions/":                         "https://a.example/v1/chat/completions",
		"https://a.example/d/chat/completions?version=2":                 "https://a.example/d/chat/completions?version=2",
		"https://a.example/openai/deployments/X/?api-version=2024-10-21": "https://a.example/openai/deployments/X/chat/completions?api-version=2024-10-21",
		"https://a.openai.azure.com/":                                    "https://a.openai.azure.com/openai/v1/chat/completions",
	} {
		equal(t, chatURL(base), want)
	}
}

func TestConfig(t *testing.T) {
	host, mock := newHost(t, chatmock.Answer())
	host.Config["options"] = ` { "temperature": 0, "seed": 7 } `
	in := question()
	round(t, host, &in)
	equal(t, *mock.Requests()[0].Seed, 7)

	for options, want := range map[string]string{"temperature=0": "must be a JSON object", `{"stream":true}`: "cannot set stream"} {
		host.Config["options"] = options
		contains(t, failure(t, host, exportReason, in), want)
	}
	delete(host.Config, "model")
	contains(t, failure(t, host, exportReason, in), "--model")
}

func recordPauses(t *testing.T) *[]time.Duration {
	var pauses []time.Duration
	sleep = func(pause time.Duration) { pauses = append(pauses, pause.Truncate(time.Second/4)) }
	t.Cleanup(func() { sleep = time.Sleep })
	return &pauses
}

func TestRetryAfter(t *testing.T) {
	const now = "Sun, 06 Nov 1994 08:49:37 GMT"
	for _, c := range []struct {
		headers []string
		want    time.Duration
	}{
		{[]string{"Retry-After", "7"}, 7 * time.Second},
		{[]string{"Retry-After", "7", "Retry-After-Ms", "6500"}, 6500 * time.Millisecond},
		{[]string{"Retry-After", "Sun, 06 Nov 1994 08:49:49 GMT", "Date", now}, 12 * time.Second},
		{[]string{"Retry-After", "Sunday, 06-Nov-94 08:49:40 GMT", "Date", now}, 3 * time.Second},
		{[]string{"Retry-After", "Sun Nov  6 08:00:00 1994", "Date", now}, 0},
		{[]string{"Retry-After", now}, firstPause},
		{[]string{"Retry-After", "NaN"}, firstPause},
		{[]string{"Retry-After", "-3"}, firstPause},
	} {
		pauses := recordPauses(t)
		host, _ := newHost(t, chatmock.Fail(429, "rate_limit_error", "slow down", c.headers...), chatmock.Quote(retention))
		in := question()
		equal(t, len(round(t, host, &in).Claims), 1)
		equal(t, *pauses, []time.Duration{c.want})
	}
}

func TestRetriesAreBounded(t *testing.T) {
	for _, c := range []struct {
		step   chatmock.Step
		pauses []time.Duration
		want   string
	}{
		{chatmock.Fail(503, "unavailable_error", "Loading model"),
			[]time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second}, "after 5 attempts, the endpoint answered 503: Loading model"},
		{chatmock.Fail(429, "insufficient_quota", "no credit", "Retry-After", "1"), nil, "quota is used up"},
		{chatmock.Fail(429, "rate_limit_error", "daily limit", "Retry-After", "3600"), nil, "a pause of 1h0m0s"},
		{chatmock.Fail(429, "rate_limit_error", "for ever", "Retry-After", "1e300"), nil, "try again later"},
		{chatmock.Fail(400, "exceed_context_size_error", "too long"), nil, "400: too long"},
	} {
		pauses := recordPauses(t)
		host, mock := newHost(t, c.step)
		contains(t, failure(t, host, exportReason, question()), c.want)
		equal(t, *pauses, c.pauses)
		equal(t, len(mock.Requests()), len(c.pauses)+1)
	}
}
