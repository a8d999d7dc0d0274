package host_test

import (
	"archive/zip"
	"encoding/base64"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

const (
	recordsPolicy     = "# Records\n\nInvoices are kept for seven years.\n"
	retentionQuestion = "How long are invoices kept?"
)

// sample returns one of the files that the extractors are tested with.
func sample(t *testing.T, path string) string { return desk.ContentOf(t, "../plugins/"+path) }

// zipped returns an archive of files, each a name and then its content.
func zipped(files ...string) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		must.Get(io.WriteString(must.Get(archive.Create(file[0])), file[1]))
	}
	if err := archive.Close(); err != nil {
		panic(err)
	}
	return out.String()
}

// mailWith returns an email that has one attachment.
func mailWith(name, content string) string {
	return "Subject: Papers\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nPlease file this.\n--b\n" +
		"Content-Type: application/octet-stream\nContent-Disposition: attachment; filename=" + name + "\nContent-Transfer-Encoding: base64\n\n" +
		base64.StdEncoding.EncodeToString([]byte(content)) + "\n--b--\n"
}

// askAbout asks of the folder docs, and returns the corpus's listing and the
// names of the run's plugins.
func askAbout(d *desk.Desk, options host.RunOptions) (*host.Result, record.Corpus, string) {
	d.T.Helper()
	if options.Corpus == "" {
		options.Corpus = d.Path("docs")
	}
	result, err := d.Ask(d.T.Context(), retentionQuestion, options)
	d.OK(err)
	review, err := d.Review(d.T.Context(), result.RunID)
	d.OK(err)
	defer review.Close()
	var names []string
	for _, used := range review.Run.Meta.Descriptor.Plugins {
		names = append(names, used.Name)
	}
	listing, _ := review.Corpus()
	return result, listing, strings.Join(names, " ")
}

func TestFilesThatCannotBeReadAreNamedAndTheRestAnswer(t *testing.T) {
	const lockedOffice = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"
	lockedODF := zipped("content.xml", "?", "META-INF/manifest.xml", "<manifest><file-entry><encryption-data/></file-entry></manifest>")
	lockedBook := zipped(
		"META-INF/container.xml", `<container><rootfiles><rootfile full-path="b.opf"/></rootfiles></container>`,
		"META-INF/encryption.xml", `<encryption><CipherReference URI="a.xhtml"/></encryption>`,
		"b.opf", `<package><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine></package>`,
		"a.xhtml", "?")
	cut := func(path string) string { return sample(t, path)[:300] }
	bad := map[string]struct{ content, cause string }{
		"locked.pdf":  {sample(t, "pdf/testdata/layouts/locked.pdf"), "encrypted"},
		"locked.docx": {lockedOffice, "encrypted"},
		"locked.xlsx": {lockedOffice, "encrypted"},
		"locked.pptx": {lockedOffice, "encrypted"},
		"locked.odt":  {lockedODF, "encrypted"},
		"locked.ods":  {lockedODF, "encrypted"},
		"locked.odp":  {lockedODF, "encrypted"},
		"locked.epub": {lockedBook, "encrypted"},
		"locked.eml":  {"Subject: Pay\n\n-----BEGIN PGP MESSAGE-----\n\nhQEMA\n", "encrypted"},
		"cut.pdf":     {cut("pdf/testdata/programs/lease-libreoffice.pdf"), "damaged"},
		"cut.docx":    {cut("office/testdata/made/lease.docx"), "damaged"},
		"cut.xlsx":    {cut("office/testdata/made/prices.xlsx"), "damaged"},
		"cut.pptx":    {cut("office/testdata/made/deck.pptx"), "damaged"},
		"cut.odt":     {cut("office/testdata/made/lease.libreoffice.odt"), "damaged"},
		"cut.ods":     {cut("office/testdata/made/prices.libreoffice.ods"), "damaged"},
		"cut.odp":     {cut("office/testdata/made/deck.libreoffice.odp"), "damaged"},
		"cut.epub":    {cut("extract/testdata/libreoffice.epub"), "damaged"},
		"cut.eml":     {mailWith("a.txt", "a")[:75], "cut short"},
		"cut.csv":     {"name,note\nAda,\"never closed\n", "line 2"},
		"deep.html":   {strings.Repeat("<div>", 5000) + "a", "512"},
		"zeros.md":    {"a\x00\x00", "binary"},
		"latin.txt":   {"caf\xe9", `option "encoding"`},
	}
	files, causes := map[string]string{"docs/records.md": recordsPolicy}, map[string]string{}
	for name, file := range bad {
		files["docs/"+name], causes[name] = file.content, file.cause
	}
	files["docs/sent.eml"], causes["sent.eml/pay.docx"] = mailWith("pay.docx", lockedOffice), "encrypted"
	d := desk.New(t, files)
	for extensions := range maps.Values(plugin.FirstPartyExtractors()) {
		for _, extension := range extensions {
			d.Put("docs/huge"+extension, "")
			d.OK(os.Truncate(d.Path("docs/huge"+extension), formats.MaxDocument+1))
			causes["huge"+extension] = "over the limit"
		}
	}

	result, listing, _ := askAbout(d, host.RunOptions{})
	desk.WantRun(t, d.Replayed(result, nil), record.Answered, string(record.UnreadExtraction), string(record.UnreadTooLarge))
	for _, unread := range listing.Unread {
		if cause, expected := causes[unread.Path]; !expected || !strings.Contains(unread.Message(), cause) {
			t.Errorf("%s; want %q", unread.Message(), cause)
		}
		delete(causes, unread.Path)
	}
	if len(causes) > 0 || listing.Documents != 2 {
		t.Errorf("%d documents; these are not listed as unread: %q", listing.Documents, causes)
	}
}

func TestARunNamesOnlyTheExtractorsThatItsFilesNeed(t *testing.T) {
	d := desk.New(t, map[string]string{"docs/c.jsonl": `{"id": "a", "text": "Invoices are kept for seven years."}`, "docs/photo.png": ""})
	for _, step := range []struct{ name, content, want string }{
		{"other.png", "", "lexical"},
		{"records.md", recordsPolicy, "lexical text"},
		{"sent.eml", mailWith("lease.pdf", sample(t, "pdf/testdata/programs/lease-libreoffice.pdf")), "lexical mail pdf text"},
	} {
		d.Put("docs/"+step.name, step.content)
		for _, state := range []string{"new", "known"} {
			if _, _, plugins := askAbout(d, host.RunOptions{}); plugins != step.want {
				t.Errorf("with %s, when %s, the run has %s", step.name, state, plugins)
			}
		}
	}
}

func TestAProjectsOwnExtractorComesFirst(t *testing.T) {
	d := desk.New(t, map[string]string{
		"spanseal.yaml":    "plugins: {zown: {builtin: text}, text: {builtin: text, limits: {fuel: 1000, fuel_per_byte: 1}}}",
		"docs/records.csv": "record,rule\ninvoices,Invoices are kept for seven years.\n",
	})
	if result, _, plugins := askAbout(d, host.RunOptions{}); plugins != "lexical zown" || result.Outcome != record.Answered {
		t.Errorf("the run has %s, and is %s", plugins, result.Outcome)
	}
}

func TestAPluginThatIsNotBuiltStopsNoQuestionAboutMarkdown(t *testing.T) {
	d := desk.New(t, map[string]string{"spanseal.yaml": "plugins: {mine: {path: absent.wasm}}", "docs/records.md": recordsPolicy})
	if result, _, plugins := askAbout(d, host.RunOptions{}); plugins != "lexical text" || result.Outcome != record.Answered {
		t.Errorf("the run has %s, and is %s", plugins, result.Outcome)
	}
}

func TestOnlyPinnedExtractorsReadALockedProject(t *testing.T) {
	d := releasedProject(t)
	d.OK(os.Mkdir(d.Path("mixed"), 0o700))
	d.Put("mixed/records.md", recordsPolicy)
	d.Put("mixed/prices.csv", "item,price\nladder,20\n")
	d.Put("mixed/deck.pptx", sample(t, "office/testdata/made/deck.pptx"))
	options := host.RunOptions{Corpus: d.Path("mixed")}

	_, listing, plugins := askAbout(d, options)
	unpinned := []record.Unread{{Path: "deck.pptx", Code: record.UnreadNotPinned}, {Path: "prices.csv", Code: record.UnreadNotPinned}}
	if plugins != "lexical" || listing.Documents != 1 || string(must.Get(record.Marshal(listing.Unread))) != string(must.Get(record.Marshal(unpinned))) {
		t.Errorf("under the old lock, the run has %s and the corpus %+v", plugins, listing)
	}

	locked, err := d.Lock(t.Context())
	d.OK(err)
	for name := range plugin.FirstPartyExtractors() {
		if _, pinned := locked.Lock.Plugins[name]; !pinned {
			t.Errorf("the lock lacks %s", name)
		}
	}
	d.Reopen()
	if _, listing, plugins := askAbout(d, options); plugins != "lexical office text" || listing.Documents != 3 {
		t.Errorf("under a new lock, the run has %s and the corpus %+v", plugins, listing)
	}
}

func TestAnEncodingIsNamedInTheProjectOrByTheCaller(t *testing.T) {
	d := desk.New(t, map[string]string{
		"spanseal.yaml":   "corpora: {docs: {path: docs, encoding: windows-1252}}",
		"docs/record.txt": "Invoices are kept for seven years in the caf\xe9.",
	})
	for encoding, want := range map[string]string{"": "café.", "windows-1251": "cafй."} {
		result, _, _ := askAbout(d, host.RunOptions{Corpus: "docs", Encoding: encoding})
		if result.Answer == nil || !strings.HasSuffix(*result.Answer, want) {
			t.Errorf("with %q the result is %+v", encoding, result)
		}
	}
}
