package guest

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/codec"
	"github.com/spanseal/spanseal/sdk/go/internal/hostcall"
)

// Config returns a value from the plugin's config, and whether it is set. As
// in Extism, an empty value counts as unset.
func Config(key string) (string, bool) {
	value, ok := hostcall.Config(key)
	return asText(value), ok
}

// Var returns what [SetVar] stored, or nil.
func Var(key string) []byte {
	value, _ := hostcall.Var(key)
	return value
}

// SetVar stores a value with the host; an empty one removes it. In spanseal it
// lasts until the call ends, and on stock Extism as long as the instance.
func SetVar(key string, value []byte) { hostcall.SetVar(key, value) }

// Debug logs a line for the plugin's author. Logs are part of the run's record.
func Debug(text string) { hostcall.Log(hostcall.LevelDebug, text) }

// Info logs a line about the call's progress.
func Info(text string) { hostcall.Log(hostcall.LevelInfo, text) }

// Warn logs a line about something doubtful.
func Warn(text string) { hostcall.Log(hostcall.LevelWarn, text) }

// Error logs a line about something that went wrong. It does not fail the call.
func Error(text string) { hostcall.Log(hostcall.LevelError, text) }

// Request is an HTTP request. Where a secret belongs, in a header, the query
// or the body, write [abi.SecretPlaceholder], and the host fills it in.
type Request struct {
	// Method defaults to GET.
	Method  string
	URL     string
	Headers map[string]string
	Body    []byte
}

// Response is the reply to a [Request], whatever its status.
type Response struct {
	Status int
	// Headers have lower-case names.
	Headers map[string]string
	Body    []byte
}

// HTTP sends a request, which the host records with its reply. If the request
// is not granted or gets no reply, the host ends the call and HTTP does not
// return. The error is for a request or reply that is not valid text.
func HTTP(request Request) (Response, error) {
	if request.Method == "" {
		request.Method = "GET"
	}
	var w codec.Writer
	writeAbiHTTPRequest(&w, &abi.HTTPRequest{Method: request.Method, URL: request.URL, Headers: request.Headers})
	head, err := w.End()
	if err != nil {
		return Response{}, err
	}
	status, headers, body := hostcall.HTTP(head, request.Body)
	response := Response{Status: status, Headers: map[string]string{}, Body: body}
	if len(headers) == 0 {
		return response, nil
	}
	r := codec.NewReader(asText(headers))
	for r.Object(); r.Member(); {
		name := r.Key()
		response.Headers[name] = r.Text()
	}
	return response, r.End()
}
