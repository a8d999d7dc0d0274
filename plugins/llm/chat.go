package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

// request sets no temperature and no token limit: reasoning models refuse the
// first, and servers disagree on the name of the second.
type request struct {
	Model    string    `json:"model"`
	Messages []message `json:"messages"`
	Tools    []tool    `json:"tools,omitempty"`
	// ResponseFormat is never set together with Tools. llama.cpp and Ollama
	// would force the output into the format, and so never call a tool.
	ResponseFormat abi.JSON `json:"response_format,omitempty"`
}

type message struct {
	Role       string     `json:"role"`
	Content    content    `json:"content"`
	Refusal    string     `json:"refusal,omitempty"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// A server wants its model's thoughts back under the name that it gave
	// them. DeepSeek does so even if they are empty.
	Reasoning        *string  `json:"reasoning,omitempty"`
	ReasoningContent *string  `json:"reasoning_content,omitempty"`
	ReasoningDetails abi.JSON `json:"reasoning_details,omitempty"`
}

type toolCall struct {
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function functionCall `json:"function"`
	// ExtraContent holds the signature without which Gemini refuses the next turn.
	ExtraContent abi.JSON `json:"extra_content,omitempty"`
}

type functionCall struct {
	Name      string `json:"name"`
	Arguments scalar `json:"arguments"`
}

type completion struct {
	Choices           []choice `json:"choices"`
	Usage             usage    `json:"usage"`
	SystemFingerprint string   `json:"system_fingerprint"`
}

// cutPrompt reports whether Ollama, which drops what does not fit its context
// and says nothing, counted fewer tokens than the prompt has words.
func (c completion) cutPrompt(sent []message) bool {
	if c.SystemFingerprint != "fp_ollama" || c.Usage.PromptTokens == 0 {
		return false
	}
	words := 0
	for _, m := range sent {
		words += len(strings.Fields(string(m.Content)))
	}
	return c.Usage.PromptTokens < words
}

type choice struct {
	Message      message `json:"message"`
	FinishReason string  `json:"finish_reason"`
}

type usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	TotalTokens      int `json:"total_tokens"`
}

func (u usage) total() int { return max(u.TotalTokens, u.PromptTokens+u.CompletionTokens, 0) }

// content is a message's text, which may arrive as a list of parts.
type content string

func (c content) WriteJSON(w *codec.Writer) { w.Text(string(c)) }

func (c *content) ReadJSON(r *codec.Reader) {
	if r.Peek() != codec.KindArray {
		*c = content(r.Text())
		return
	}
	var text strings.Builder
	for r.Array(); r.Element(); {
		for r.Object(); r.Member(); {
			if r.Key() == "text" {
				text.WriteString(r.Text())
			} else {
				r.Skip()
			}
		}
	}
	*c = content(text.String())
}

// scalar is a string that some servers send as bare JSON instead.
type scalar string

func (s scalar) WriteJSON(w *codec.Writer) { w.Text(string(s)) }

func (s *scalar) ReadJSON(r *codec.Reader) {
	if kind := r.Peek(); kind == codec.KindText || kind == codec.KindNull {
		*s = scalar(r.Text())
	} else {
		*s = scalar(r.Raw())
	}
}

// unusable is the error for a reply that a model may have botched because the task was too hard.
type unusable string

func (u unusable) Error() string { return string(u) }

// reply returns the model's message, unless it is incomplete or a refusal.
// Neither may pass for an answer without claims.
func (c choice) reply() (message, error) {
	switch {
	case c.Message.Refusal != "":
		return message{}, errors.New("the model refused: " + excerpt(c.Message.Refusal))
	case c.FinishReason == "content_filter":
		return message{}, errors.New("the endpoint's content filter withheld the reply")
	case c.FinishReason == "length":
		return message{}, unusable("the model's reply was cut off at its token limit; enlarge its context or output limit, or lower top_k")
	case c.FinishReason == "error":
		return message{}, errors.New("the endpoint failed while the model was writing")
	}
	c.Message.Role = "assistant"
	return c.Message, nil
}

// decode reads the JSON object that a model was asked for. One that is not held
// to a schema may think aloud first, and put prose or a code fence around it.
func (c content) decode(into codec.Readable) error {
	text := strings.TrimSpace(string(c))
	if _, after, found := strings.Cut(text, "</think>"); found && !strings.HasPrefix(text, "{") {
		text = after
	}
	switch objects := slices.Compact(objectsIn(text)); len(objects) {
	case 0:
		return errors.New("it has no JSON object")
	case 1:
		return codec.Unmarshal([]byte(objects[0]), into)
	}
	// One of them may be a draft, or copied from a document.
	return errors.New("it has several JSON objects")
}

// objectsIn returns the JSON objects in prose that end a line or a code fence.
// One in the midst of a sentence is being talked about.
func objectsIn(text string) (objects []string) {
	const mostTried = 100 // each try may read all that follows
	for range mostTried {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		raw := codec.NewReader(text[start:]).Raw()
		text = text[start+max(len(raw), 1):]
		restOfLine, _, _ := strings.Cut(text, "\n")
		restOfLine = strings.TrimSpace(restOfLine)
		if raw != "" && (restOfLine == "" || strings.HasPrefix(restOfLine, "```")) {
			objects = append(objects, raw)
		}
	}
	return objects
}

func malformed(problem string, text content) error {
	return unusable("the model's reply is malformed (" + problem + "): " + excerpt(string(text)))
}

// excerpt shortens outside text to one line of an error message.
func excerpt(text string) string {
	const most = 400
	if len(text) > most {
		text = text[:most] + "…"
	}
	text = strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " ")
	if text == "" {
		return "(empty)"
	}
	return text
}

// strictFormat returns the response_format that holds a model to a schema.
func strictFormat(name, schema string) abi.JSON {
	return abi.JSON(`{"type":"json_schema","json_schema":{"name":"` + name + `","strict":true,"schema":` + schema + `}}`)
}
