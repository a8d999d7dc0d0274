// Package report writes a sealed run as one HTML page, for a reader who will
// not open a terminal. It leads with the answer, its sources and who asked when,
// and has the machinery after that. The page has no script and loads nothing.
package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/locate"
)

var (
	//go:embed page.html result.html machinery.html
	pageSources embed.FS
	//go:embed page.css
	styleSource string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(wording).Funcs(styling(styleSource)).ParseFS(pageSources, "*.html"))
})

// styling gives a template its style, and the policy that allows nothing else.
func styling(source string) template.FuncMap {
	// A browser hashes the style with its line ends normalised.
	style := strings.ReplaceAll(source, "\r", "")
	sum := sha256.Sum256([]byte(style))
	policy := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; base-uri 'none'; form-action 'none'"
	return template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"policy": func() string { return policy },
	}
}

// Write writes the report of a run, with those of its [host.Review.Entries] that
// the reader may see. It abridges a long run, and says where.
func Write(w io.Writer, review *host.Review, entries ...host.LogEntry) error {
	html, err := render(review, entries)
	if err == nil {
		_, err = w.Write(html)
	}
	return err
}

var pageFormat = locate.Format{Name: "an HTML page", Example: "report.html", Magic: "<!doctype html>"}

// WriteFile writes the report to a file that only its owner can read, since it
// quotes documents. It replaces only an HTML page or an empty file.
func WriteFile(path string, review *host.Review, entries ...host.LogEntry) error {
	if err := pageFormat.CheckOutput(path); err != nil {
		return err
	}
	html, err := render(review, entries)
	if err != nil {
		return err
	}
	return os.WriteFile(path, html, disk.PrivateFile)
}

func render(review *host.Review, entries []host.LogEntry) ([]byte, error) {
	p, err := newPage(review, entries)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	if err := pageTemplate().Execute(&html, p); err != nil {
		return nil, fmt.Errorf("writing the report: %w", err)
	}
	return spellOutControls(html.Bytes()), nil
}
