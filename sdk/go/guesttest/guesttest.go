//go:build !wasm

// Package guesttest stands in for the host, so that a plugin's handlers and
// exports run in a plain go test. It neither meters calls nor checks schemas.
package guesttest

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/internal/hostcall"
)

// Host is what package guest talks to during a test.
type Host struct {
	Config map[string]string
	// Files are what guest.File opens, by name.
	Files map[string][]byte
	// HTTP answers every request, in process, and sees secrets as their
	// placeholders. Without it a request is denied.
	HTTP http.Handler
	// Logs holds the lines logged so far.
	Logs []abi.Log

	blobs         []blob
	opened        []string // names of files
	vars          map[string][]byte
	input, output []byte
	message       string
}

type blob struct {
	data     []byte
	writable bool
}

// New makes a host and uses it until the test ends. There is one at a time, so
// such tests cannot be parallel.
func New(t testing.TB) *Host {
	host := &Host{Config: map[string]string{}, Files: map[string][]byte{}, vars: map[string][]byte{}}
	previous := hostcall.Fake
	hostcall.Fake = imports{host}
	t.Cleanup(func() { hostcall.Fake = previous })
	return host
}

// AddBlob hands data to the guest, and returns its number.
func (h *Host) AddBlob(data []byte) int {
	h.blobs = append(h.blobs, blob{data: data})
	return len(h.blobs) - 1
}

// Blob returns the bytes of a blob that was added or that the guest created.
func (h *Host) Blob(number int) []byte {
	if number >= abi.FirstFile {
		return h.Files[h.opened[number-abi.FirstFile]]
	}
	return h.blobs[number].data
}

// Call runs an export, and returns its output or the error that it reported.
func (h *Host) Call(export func() int32, input string) (string, error) {
	h.input, h.output, h.message = []byte(input), nil, ""
	defer clear(h.vars)
	if export() != 0 {
		return "", errors.New(h.message)
	}
	return string(h.output), nil
}

// CallJSON runs an export on input as JSON, and decodes what it gives into output.
func (h *Host) CallJSON(export func() int32, input, output any) error {
	encoded, err := json.Marshal(input)
	if err != nil {
		return err
	}
	result, err := h.Call(export, string(encoded))
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(result), output)
}

// imports is the guest's side of a host. It panics where the real one traps.
type imports struct{ host *Host }

func (i imports) Input() []byte        { return bytes.Clone(i.host.input) }
func (i imports) Output(data []byte)   { i.host.output = bytes.Clone(data) }
func (i imports) Error(message string) { i.host.message = message }

func (i imports) Config(key string) ([]byte, bool) {
	value := i.host.Config[key]
	return []byte(value), value != ""
}

func (i imports) Var(key string) ([]byte, bool) {
	value := i.host.vars[key]
	return bytes.Clone(value), value != nil
}

func (i imports) SetVar(key string, value []byte) { i.host.vars[key] = append([]byte(nil), value...) }

func (i imports) Log(level hostcall.Level, text string) {
	names := [...]string{"debug", "info", "warn", "error"}
	i.host.Logs = append(i.host.Logs, abi.Log{Level: names[level], Text: text})
}

func (i imports) HTTP(head, body []byte) (status int, headers, reply []byte) {
	var sent abi.HTTPRequest
	must(json.Unmarshal(head, &sent))
	if i.host.HTTP == nil {
		panic("denied: " + sent.Method + " " + sent.URL + "; set Host.HTTP to answer it")
	}
	request, err := http.NewRequest(sent.Method, sent.URL, bytes.NewReader(body))
	must(err)
	for name, value := range sent.Headers {
		request.Header.Set(name, value)
	}
	recorder := httptest.NewRecorder()
	i.host.HTTP.ServeHTTP(recorder, request)
	seen := map[string]string{}
	for name, values := range recorder.Header() {
		seen[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	headers, err = json.Marshal(seen)
	must(err)
	return recorder.Code, headers, recorder.Body.Bytes()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (i imports) FileOpen(name string) int {
	if _, ok := i.host.Files[name]; !ok {
		return -1
	}
	if !slices.Contains(i.host.opened, name) {
		i.host.opened = append(i.host.opened, name)
	}
	return abi.FirstFile + slices.Index(i.host.opened, name)
}

func (i imports) BlobBytes(number int) []byte { return i.host.Blob(number) }

func (i imports) BlobSize(number int) int64 { return int64(len(i.host.Blob(number))) }

func (i imports) BlobRead(number int, offset int64, dst []byte) {
	if copy(dst, i.host.Blob(number)[offset:]) < len(dst) {
		panic("a read goes past the end of a blob")
	}
}

func (i imports) BlobCreate() int {
	i.host.blobs = append(i.host.blobs, blob{writable: true})
	return len(i.host.blobs) - 1
}

func (i imports) BlobWrite(number int, offset int64, src []byte) {
	b := &i.host.blobs[number]
	if !b.writable {
		panic("only a blob that the guest created can be written")
	}
	b.data = append(b.data, src[copy(b.data[offset:], src):]...)
}
