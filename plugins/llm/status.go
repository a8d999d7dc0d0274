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
	Code scalar `json:"code"`
}

// readProblem takes a body that is not the API's error object as the message.
func readProblem(body []byte) problem {
	var p problem
	outer, _ := parseObject(string(body))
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
		text += "; the account's quota is used up, and waiting will not help"
	case e.status == 401 || e.status == 403:
		text += "; check the key in SPANSEAL_SECRET_" + strings.ToUpper(secretName)
	case e.status == 404 || e.status == 405:
		text += "; check the model's name and the URL"
	}
	return text
}

// passing reports whether the same request may succeed later.
func (e *statusError) passing() bool {
	transient := e.status == 408 || e.status == 429 || (e.status >= 500 && e.status != 501)
	return transient && !e.outOfQuota() && !e.lacksTools()
}

func (e *statusError) outOfQuota() bool {
	return e.Type == "insufficient_quota" || e.Code == "insufficient_quota"
}

// lacksTools recognises Ollama, llama.cpp (whose status is 500) and vLLM when
// the model or the server is not set up for tools. None has a code for it.
func (e *statusError) lacksTools() bool {
	return e.mentions("does not support tools", "requires --jinja", "requires --enable-auto-tool-choice")
}

func (e *statusError) lacksFormats() bool {
	return (e.status == 400 || e.status == 422) && e.mentions("response_format", "json_schema")
}

func (e *statusError) mentions(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(e.Message, phrase) })
}
