package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/sdk/go/codec"
)

// problem is an endpoint's account of a failure.
type problem struct {
	Message string `json:"message"`
	Type    string `json:"type"`
	// Code is a word at OpenAI and a number in llama.cpp.
	Code    scalar   `json:"code"`
	Details []detail `json:"details"`
}

// detail is one of those that Google's APIs add to a problem.
type detail struct {
	RetryDelay string      `json:"retryDelay"`
	Violations []violation `json:"violations"`
}

type violation struct {
	QuotaID string `json:"quotaId"`
}

// readProblem takes a body that is not the API's error object as the message.
func readProblem(body []byte) problem {
	text := string(body)
	if r := codec.NewReader(text); r.Peek() == codec.KindArray { // as Gemini wraps it
		r.Array()
		r.Element()
		text = r.Raw()
	}
	var p problem
	outer, _ := parseObject(text)
	if codec.Unmarshal([]byte(outer.get("error")), &p) != nil || p.Message == "" {
		p.Message = string(body)
	}
	return p
}

// statusError is a reply whose status is not a success.
type statusError struct {
	status int
	problem
}

func (e *statusError) Error() string {
	text := "the endpoint answered " + strconv.Itoa(e.status) + ": " + strings.TrimSuffix(excerpt(e.Message), ".")
	switch {
	case e.outOfQuota():
		text += "; the account's quota is used up, and a short wait will not help"
	case e.status == 401 || e.status == 403:
		text += "; check the key in SPANSEAL_SECRET_" + strings.ToUpper(secretName)
	case e.status == 404 || e.status == 405:
		text += "; check the model's name and the URL, with any api-version that it needs"
	}
	return text
}

// passing reports whether the same request may succeed later.
func (e *statusError) passing() bool {
	transient := e.status == 408 || e.status == 429 || (e.status >= 500 && e.status != 501)
	return transient && !e.outOfQuota() && !e.lacksTools()
}

func (e *statusError) outOfQuota() bool {
	// Gemini asks for a pause of seconds even when the day's quota has gone.
	for _, d := range e.Details {
		if slices.ContainsFunc(d.Violations, func(v violation) bool { return strings.Contains(v.QuotaID, "PerDay") }) {
			return true
		}
	}
	return e.Type == "insufficient_quota" || e.Code == "insufficient_quota"
}

// lacksTools goes by words, since no server has a code for it and the status
// may be 400, 404 (OpenRouter) or 500 (llama.cpp).
func (e *statusError) lacksTools() bool {
	return e.mentions("support tool", "requires --jinja", "requires --enable-auto-tool-choice")
}

// lacksSchemas covers a server that takes none, and one that refuses a keyword in ours.
func (e *statusError) lacksSchemas() bool {
	return (e.status == 400 || e.status == 422) && e.mentions("response_format", "schema")
}

// mentions takes phrases in lower case.
func (e *statusError) mentions(phrases ...string) bool {
	message := strings.ToLower(e.Message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}
