package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/access"
)

// exchange is one request and its reply. It is a [http.ResponseWriter] that
// gives each write a deadline, and notes what the log will say.
type exchange struct {
	http.ResponseWriter
	request *http.Request
	limits  Limits
	// who is calling, on any route that is not public.
	who access.Identity
	// life is the server's, with the caller for the log. Runs are made under it.
	life   context.Context
	upload upload

	id, route, runID string
	status           int
	written          int64
	// lingers means that the request was refused before its body was read.
	bodyRead, lingers bool
	// foreign holds a plain-text error of the router or of MCP, which is sent
	// as a problem instead.
	foreign *bytes.Buffer
}

// Unwrap lets a [http.ResponseController] flush a stream.
func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

func (x *exchange) WriteHeader(status int) {
	if x.status != 0 {
		return
	}
	x.status = status
	if status >= http.StatusBadRequest && strings.HasPrefix(x.Header().Get("Content-Type"), "text/plain") {
		x.foreign = new(bytes.Buffer)
		return
	}
	x.ResponseWriter.WriteHeader(status)
}

// writePart is as much as a client must take within [Limits.Transfer].
const writePart = 256 << 10

func (x *exchange) Write(data []byte) (done int, err error) {
	x.WriteHeader(http.StatusOK)
	if x.foreign != nil {
		return x.foreign.Write(data)
	}
	for done < len(data) && err == nil {
		_ = http.NewResponseController(x.ResponseWriter).SetWriteDeadline(time.Now().Add(x.limits.Transfer)) // the write fails too
		var n int
		n, err = x.ResponseWriter.Write(data[done:min(done+writePart, len(data))])
		done += n
	}
	x.written += int64(done)
	return done, err
}

// reclaim returns the error that another handler wrote, if one did, and opens
// the reply again.
func (x *exchange) reclaim() error {
	if x.foreign == nil {
		return nil
	}
	code := strings.ReplaceAll(strings.ToLower(http.StatusText(x.status)), " ", "_")
	refusal := refuse(x.status, code, "%s", bytes.TrimSpace(x.foreign.Bytes()))
	x.status, x.foreign = 0, nil
	return refusal
}

func (x *exchange) send(contentType string, body []byte) error {
	x.Header().Set("Content-Type", contentType)
	_, err := x.Write(body)
	return err
}

func (x *exchange) reply(value any) error { return x.encode(http.StatusOK, "application/json", value) }

func (x *exchange) encode(status int, contentType string, value any) error {
	body, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	x.Header().Set("Content-Type", contentType)
	x.Header().Set("Content-Length", strconv.Itoa(len(body)+1))
	x.WriteHeader(status)
	_, err = x.Write(append(body, '\n'))
	return err
}

func (x *exchange) refuse(p problem) {
	header := x.Header()
	header.Del("Content-Disposition")
	switch p.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", `Bearer realm="spanseal"`)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		if header.Get("Retry-After") == "" {
			header.Set("Retry-After", "1")
		}
	}
	p.RequestID = x.id
	control, size := http.NewResponseController(x.ResponseWriter), x.request.ContentLength
	if size != 0 && !x.bodyRead && (size < 0 || size > smallBody || p.Status == http.StatusUnauthorized) {
		header.Set("Connection", "close")
		x.lingers = control.EnableFullDuplex() == nil
	}
	_ = x.encode(p.Status, "application/problem+json", p) // the client has gone
}

// smallBody is one that net/http reads away by itself, to keep the connection.
const smallBody = 64 << 10

// linger sends a refusal, and reads away the body that it refused. Many clients
// send all of that before they listen, and would see only a broken connection.
func (x *exchange) linger() {
	if x.lingers && http.NewResponseController(x.ResponseWriter).Flush() == nil {
		_, _ = io.CopyN(io.Discard, x.request.Body, max(4*x.limits.Body, 64<<20)) // it ends by the body's deadline at the latest
	}
}

// expectBody starts the time in which the body must arrive. The deadline is
// lifted by net/http once it has.
func (x *exchange) expectBody() {
	if x.request.ContentLength != 0 {
		_ = http.NewResponseController(x.ResponseWriter).SetReadDeadline(time.Now().Add(x.limits.Transfer)) // the read fails too
	}
}

func (x *exchange) tooLarge() problem {
	return refuse(http.StatusRequestEntityTooLarge, "too_large", "the body is over the limit of %d bytes", x.limits.Body)
}

// decode reads the body into request. An empty one is an empty object.
func (x *exchange) decode(request any) error {
	body, err := x.body()
	if err != nil || len(body) == 0 {
		return err
	}
	if err = json.Unmarshal(body, request, json.RejectUnknownMembers(true)); err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return refuse(http.StatusBadRequest, "malformed", "the body is not JSON: %.200v at byte %d", syntax.Err, syntax.ByteOffset)
	}
	what, where := "a value of the wrong type or out of range", "its top"
	if errors.Is(err, json.ErrUnknownName) {
		what = "an unknown member"
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && semantic.JSONPointer != "" {
		where = string(semantic.JSONPointer)
	}
	return refuse(http.StatusUnprocessableEntity, "invalid_request", "the body has %s at %.200s", what, where).advise("/openapi.json describes each request")
}
