package corpus_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/guests"
	"github.com/spanseal/spanseal/host/internal/materials"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
	"github.com/spanseal/spanseal/plugins/builds"
)

func TestRealFilesGoThroughTheSandbox(t *testing.T) {
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	module, _ := builds.Module(guests.DefaultExtractor)
	participant, blobs, err := plugin.Describe(guests.DefaultExtractor, plugin.Source{Module: module})
	ok(err)
	engine := must.Get(sandbox.New(t.Context(), sandbox.Options{}))
	defer engine.Close()
	loader := plugin.NewLoader(engine, "") // with no cache, so that Reextract runs every call again
	defer loader.Close()
	cast, err := guests.NewRuntime(loader, nil).Cast(t.Context(),
		record.Descriptor{Plugins: []record.Plugin{participant}}, materials.Set{Blobs: blob.FromMap(blobs)})
	ok(err)

	dir := filepath.Join(testkit.ModuleDir(t, "github.com/spanseal/spanseal"), "plugins", "extract", "testdata")
	s, err := corpus.Pin(t.Context(), corpus.Source{Path: dir, Include: []string{"*.{pdf,docx,html}"}},
		corpus.Options{Blobs: blob.NewStore(t.TempDir()), Extractor: cast.Extractors()})
	ok(err)
	ok(s.Check(t.Context()))
	ok(s.Reextract(t.Context(), cast.Extractors()))

	if unread := s.Listing().Unread; len(unread) != 1 || unread[0].Path != "locked.pdf" || !strings.Contains(unread[0].Message(), "encrypted") {
		t.Errorf("unread %+v", unread)
	}
	for id, want := range map[string]abi.Section{
		"chromium.pdf": {Page: 2}, "libreoffice.docx": {Heading: "Translations"}, "policy.html": {Heading: "Translations"},
	} {
		document, err := s.Document(id)
		ok(err)
		text, err := s.Cut(id, abi.Span{0, document.Size})
		ok(err)
		if got := document.SectionAt(strings.Index(text, "хранятся семь лет")); got.Page != want.Page || got.Heading != want.Heading {
			t.Errorf("%s: the sentence is in %+v", id, got)
		}
	}
}
