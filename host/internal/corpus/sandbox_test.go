package corpus_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/builds"
)

func TestRealFilesGoThroughTheSandbox(t *testing.T) {
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	module, _ := builds.Module(execute.DefaultExtractor)
	participant, blobs, err := plugin.Describe(execute.DefaultExtractor, plugin.Source{Module: module})
	ok(err)
	// Each has a cache of its own, so that Reextract runs every call again.
	extractors := func() corpus.Extractor {
		runtime, err := execute.NewRuntime(execute.Options{ArtifactsDir: t.TempDir(), CacheDir: t.TempDir()})
		ok(err)
		t.Cleanup(func() { ok(runtime.Close()) })
		modules, err := runtime.Modules(t.Context(), record.Descriptor{Plugins: []record.Plugin{participant}}, rules.Materials{Blobs: blob.FromMap(blobs)})
		ok(err)
		return modules.Extractors()
	}

	dir := filepath.Join(testkit.ModuleDir(t, "github.com/spanseal/spanseal"), "plugins", "extract", "testdata")
	s, err := corpus.Pin(t.Context(), corpus.Source{Path: dir, Include: []string{"*.{pdf,docx,html}"}},
		corpus.Options{Blobs: blob.NewStore(t.TempDir()), Extractor: extractors()})
	ok(err)
	ok(s.Check(t.Context()))
	ok(s.Reextract(t.Context(), extractors()))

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
