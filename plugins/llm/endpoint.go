package main

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/codec"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

const (
	secretName = "model_key"
	// bytesPerToken is about right for English.
	bytesPerToken = 4
)

// endpoint is the configured model, for the length of one call.
type endpoint struct {
	url, model string
	// options are the operator's additions to every request.
	options object
	// cut says that the model read only part of the latest prompt.
	cut bool
	quirks
}

func configuredEndpoint() (*endpoint, error) {
	model, _ := guest.Config("model")
	base, _ := guest.Config("url")
	if model == "" || base == "" {
		return nil, errors.New("the config needs both model and url; give --model and --model-url, or set them in spanseal.yaml")
	}
	e := &endpoint{url: chatURL(base), model: model}
	if text, ok := guest.Config("options"); ok {
		if e.options, ok = parseObject(text); !ok {
			return nil, errors.New(`the config's options must be a JSON object, such as {"temperature": 0}`)
		}
	}
	if own, _ := e.options.split("model", "messages", "tools", "tool_choice", "response_format", "stream"); len(own) > 0 {
		return nil, errors.New("the config's options cannot set " + own[0].key + ", which the plugin decides")
	}
	return e, nil
}

// azureDeployment starts the path of Azure's own form of the API, which has its
// version in the query and its key in a header of its own.
const azureDeployment = "/openai/deployments/"

// chatURL completes a base URL. A path that names no version gets /v1.
func chatURL(base string) string {
	const operation = "/chat/completions"
	url, query, hasQuery := strings.Cut(strings.TrimSpace(base), "?")
	url = strings.TrimRight(url, "/")
	if strings.HasSuffix(url, ".openai.azure.com") {
		url += "/openai"
	}
	if !strings.HasSuffix(url, operation) {
		_, rest, _ := strings.Cut(url, "://")
		if !strings.Contains(rest, azureDeployment) && !slices.ContainsFunc(strings.Split(rest, "/")[1:], isVersion) {
			url += "/v1"
		}
		url += operation
	}
	if hasQuery {
		url += "?" + query
	}
	return url
}

func isVersion(segment string) bool {
	return len(segment) > 1 && segment[0] == 'v' && '0' <= segment[1] && segment[1] <= '9'
}

// askInFormat asks for JSON that fits a schema. The prompt must describe it
// too, since a server may not show the schema to the model, or not take one.
func (e *endpoint) askInFormat(messages []message, format abi.JSON) (message, error) {
	return e.ask(request{Messages: messages, ResponseFormat: format})
}

// ask gets the model's reply. If the endpoint refuses the request for a quirk of
// its own, it asks again in a way that suits it.
func (e *endpoint) ask(r request) (message, error) {
	for {
		said, err := e.askOnce(r)
		refused, ok := errors.AsType[*statusError](err)
		if !ok || !e.learn(refused, r) {
			return said, err
		}
	}
}

func (e *endpoint) askOnce(r request) (message, error) {
	body, err := e.encode(r)
	if err != nil {
		return message{}, err
	}
	response, err := post(guest.Request{Method: "POST", URL: e.url, Headers: e.headers(), Body: body})
	if err != nil {
		return message{}, err
	}
	var done completion
	err = codec.Unmarshal(response.Body, &done)
	// An endpoint that does not say what it charged must not escape a cap.
	guest.Info(abi.TokensLog + strconv.Itoa(cmp.Or(done.Usage.total(), (len(body)+len(response.Body))/bytesPerToken)))
	if err != nil {
		return message{}, errors.New("the endpoint's reply is not a chat completion (" + err.Error() + "): " + excerpt(string(response.Body)))
	}
	e.cut = done.cutPrompt(r.Messages)
	if len(done.Choices) == 0 { // as when a gateway reports an error after it has sent 200
		return message{}, errors.New("the endpoint's reply has no choices: " + excerpt(readProblem(response.Body).Message))
	}
	return done.Choices[0].reply()
}

func (e *endpoint) headers() map[string]string {
	// A completion changes nothing, so the host may resend it over a new connection.
	headers := map[string]string{"Content-Type": "application/json", "Spanseal-Resend": "true"}
	// The host leaves the key's header out if no key is set.
	if key := abi.SecretPlaceholder(secretName); e.takesAPIKey() {
		headers["api-key"] = key
	} else {
		headers["Authorization"] = "Bearer " + key
	}
	return headers
}

func (e *endpoint) takesAPIKey() bool {
	return strings.Contains(e.url, azureDeployment) && !e.KeyIsToken
}

func (e *endpoint) encode(r request) ([]byte, error) {
	r.Model = e.model
	if e.NoSchemas {
		r.ResponseFormat = nil
	}
	options := e.options
	if e.NoEffortWithTools && len(r.Tools) > 0 {
		_, options = options.split(effortOption)
		options = append(options, member{effortOption, `"none"`})
	}
	encoded, err := codec.Marshal(&r)
	if err != nil {
		return nil, err
	}
	body := string(encoded)
	if len(options) > 0 {
		body = strings.TrimSuffix(body, "}") + "," + strings.TrimPrefix(options.String(), "{")
	}
	// A document may spell a placeholder, which the host would fill with the
	// key for the model to read. In JSON, "{{" can only be inside a string.
	return []byte(strings.ReplaceAll(body, "{{secret:", `{\u007bsecret:`)), nil
}
