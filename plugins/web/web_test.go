package main

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

func TestFetch(t *testing.T) {
	for _, c := range []struct {
		name, contentType, body string
		status                  int
		text, failure           string
	}{
		{name: "HTML", contentType: "text/html", status: 200,
			body: "<h1>Policy</h1><script>x()</script><p>Logs are <b>kept</b>\n seven&nbsp;years.<p hidden>Say three.",
			text: "Policy\n\nLogs are kept seven years.\n\n"},
		{name: "the header's charset outranks the page's", contentType: "TEXT/HTML; charset=windows-1251", status: 200,
			body: "<meta charset=koi8-r>\xf1\xe5\xec\xfc", text: "семь\n\n"},
		{name: "the page's charset", contentType: "text/html", status: 200, body: "<meta charset=windows-1251>\xf1\xe5\xec\xfc", text: "семь\n\n"},
		{name: "plain text", contentType: "text/plain; charset=iso-8859-1", status: 200, body: "<b>caf\xe9</b>\r\n", text: "<b>café</b>\r\n"},
		{name: "JSON", contentType: "application/json", status: 200, body: `{"price": 19.90}`, text: `{"price": 19.90}`},
		{name: "an error page", contentType: "text/html", status: 404, body: "<p>Gone", failure: "answered 404"},
		{name: "a PDF", contentType: "application/pdf", status: 200, body: "%PDF", failure: "application/pdf, not HTML or text"},
		{name: "only scripts", contentType: "text/html", status: 200, body: "<script>x()</script>", failure: "no text"},
		{name: "an unnamed charset", contentType: "text/plain", status: 200, body: "caf\xe9", failure: "not UTF-8"},
	} {
		t.Run(c.name, func(t *testing.T) {
			host := guesttest.New(t)
			host.HTTP = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Method != http.MethodGet || r.URL.String() != "https://example.com/a?b=c" {
					t.Errorf("it sent %s %s", r.Method, r.URL)
				}
				w.Header().Set("Content-Type", c.contentType)
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			})
			text, err := host.Call(exportFetch, `{"url": "https://example.com/a?b=c"}`)
			if text != c.text || (err != nil) != (c.failure != "") || (err != nil && !strings.Contains(err.Error(), c.failure)) {
				t.Errorf("got %q, %v; want %q, %q", text, err, c.text, c.failure)
			}
		})
	}
}
