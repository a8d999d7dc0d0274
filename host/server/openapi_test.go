package server

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// contract is the OpenAPI document as the server gives it.
type contract struct {
	Paths      map[string]map[string]jsontext.Value `json:"paths"`
	Components struct {
		Responses map[string]response `json:"responses"`
	} `json:"components"`

	operations map[string]operation
	mux        *http.ServeMux
	mu         sync.Mutex
	compiler   *jsonschema.Compiler
}

type operation struct {
	Security    *[]any              `json:"security"`
	RequestBody jsontext.Value      `json:"requestBody"`
	Responses   map[string]response `json:"responses"`
	pointer     string
}

type response struct {
	Ref     string                               `json:"$ref"`
	Headers map[string]any                       `json:"headers"`
	Content map[string]map[string]jsontext.Value `json:"content"`
}

func escape(name string) string {
	return strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace(name)
}

var documented = sync.OnceValue(func() *contract {
	c := &contract{operations: map[string]operation{}, mux: http.NewServeMux(), compiler: jsonschema.NewCompiler()}
	text := must.Get(bundled())
	c.compiler.Draft, c.compiler.AssertFormat = jsonschema.Draft2020, true
	c.compiler.LoadURL = func(url string) (io.ReadCloser, error) { return nil, fmt.Errorf("%s is outside the document", url) }
	must.Get(0, cmp.Or(json.Unmarshal(text, c), c.compiler.AddResource("api:///openapi.json", bytes.NewReader(text))))
	for path, item := range c.Paths {
		delete(item, "parameters")
		for method, text := range item {
			pattern, op := strings.ToUpper(method)+" "+path, operation{pointer: "#/paths/" + escape(path) + "/" + method}
			must.Get(0, json.Unmarshal(text, &op))
			c.operations[pattern] = op
			c.mux.Handle(pattern, http.NotFoundHandler())
		}
	}
	return c
})

func (c *contract) validate(pointer string, text []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	schema, err := c.compiler.Compile("api:///openapi.json" + pointer)
	var value any
	if err = cmp.Or(err, json.Unmarshal(text, &value)); err != nil {
		return err
	}
	return schema.Validate(value)
}

// check holds a reply to the document, and also the request if it succeeded.
func (c *contract) check(request *http.Request, got *http.Response, body []byte) error {
	media, _, _ := mime.ParseMediaType(got.Header.Get("Content-Type"))
	_, pattern := c.mux.Handler(request)
	op, known := c.operations[pattern]
	if !known {
		if got.StatusCode < http.StatusBadRequest {
			return nil // the page, or a redirection to a clean path
		}
		return c.validate("#/components/schemas/Problem", body)
	}
	status := strconv.Itoa(got.StatusCode)
	if _, listed := op.Responses[status]; !listed {
		status = status[:1] + "XX"
	}
	want, listed := op.Responses[status]
	pointer := cmp.Or(want.Ref, op.pointer+"/responses/"+status)
	if want.Ref != "" {
		want = c.Components.Responses[strings.TrimPrefix(want.Ref, "#/components/responses/")]
	}
	if _, offered := want.Content[media]; !listed || (!offered && len(want.Content)+len(body) > 0) {
		return fmt.Errorf("status %d with %q is not documented", got.StatusCode, media)
	}
	for name := range want.Headers {
		if got.Header.Get(name) == "" {
			return fmt.Errorf("the header %s is missing", name)
		}
	}
	if got.StatusCode == http.StatusOK && op.RequestBody != nil && request.ContentLength > 0 {
		sent := must.Get(io.ReadAll(must.Get(request.GetBody())))
		if err := c.validate(op.pointer+"/requestBody/content/application~1json/schema", sent); err != nil {
			return fmt.Errorf("the request should have been refused: %w", err)
		}
	}
	if want.Content[media]["schema"] == nil {
		return nil
	}
	values := [][]byte{body}
	if media == "application/jsonl" {
		values = slices.Collect(bytes.Lines(body))
	}
	for _, value := range values {
		if err := c.validate(pointer+"/content/"+escape(media)+"/schema", value); err != nil {
			return err
		}
	}
	return nil
}

type auditingTransport struct {
	site *site
	*http.Transport
}

func (a auditingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	got, err := a.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	var body []byte
	if got.Header.Get("Content-Type") != "text/event-stream" {
		defer got.Body.Close()
		if body, err = io.ReadAll(got.Body); err != nil {
			return nil, err
		}
		got.Body = io.NopCloser(bytes.NewReader(body))
	}
	if err := documented().check(request, got, body); err != nil {
		a.site.Errorf("%s %s: %#v\n%.600s", request.Method, request.URL.Path, err, body)
	}
	whole := fmt.Sprint(got.Header) + string(body)
	for _, private := range []string{a.site.dir, os.Getenv("SPANSEAL_CACHE"), testToken} {
		if strings.Contains(whole, private) {
			a.site.Errorf("%s %s gives away %s:\n%.2000s", request.Method, request.URL.Path, private, whole)
		}
	}
	return got, nil
}

func TestTheDocumentHasEveryRouteAndNoOther(t *testing.T) {
	s, operations := newSite(t, Options{}), maps.Clone(documented().operations)
	for _, route := range s.routes() {
		op, found := operations[route.pattern]
		delete(operations, route.pattern)
		if shell := route.pattern == "GET /{$}" || strings.HasPrefix(route.pattern, "GET /page/"); found == shell {
			t.Errorf("%s: documented is %t", route.pattern, found)
		} else if open := op.Security != nil; found && open != (route.admission == public) {
			t.Errorf("%s: the document is wrong about the token", route.pattern)
		}
	}
	for pattern := range operations {
		t.Errorf("%s is not served", pattern)
	}
}

func TestTheDocumentStandsAlone(t *testing.T) {
	served := newSite(t, Options{}).send("GET /openapi.json", "")
	document := as[map[string]any](served)
	refs := regexp.MustCompile(`"\$ref": "([^"]*)"`).FindAllStringSubmatch(served.body, -1)
	if document["openapi"] != "3.1.0" || len(refs) == 0 {
		t.Fatalf("not an OpenAPI document: %.200s", served.body)
	}
	for _, ref := range refs {
		var at any = document
		for name := range strings.SplitSeq(strings.TrimPrefix(ref[1], "#/"), "/") {
			object, _ := at.(map[string]any)
			at = object[name]
		}
		if at == nil {
			t.Errorf("%s leads nowhere", ref[1])
		}
	}
}

func TestTheDocumentCatchesAWrongReply(t *testing.T) {
	s := newSite(t, Options{})
	good := s.send("POST /v1/runs", invoices)
	for _, edit := range [][2]string{{`{`, `{"run_dir":"x",`}, {`"validated"`, `"true"`}, {`"run_v1_`, `"run_`}, {`"passed"`, `"fine"`}} {
		if documented().check(good.Request, good.Response, []byte(strings.Replace(good.body, edit[0], edit[1], 1))) == nil {
			t.Errorf("a reply with %s passes", edit[1])
		}
	}
}
