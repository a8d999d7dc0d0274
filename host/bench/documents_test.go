//go:build unix

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// BenchmarkDocuments times `ask` on files that need an extractor. With -short
// the inputs are small.
func BenchmarkDocuments(b *testing.B) {
	t := newTable(b, "ask\ttime\tCPU\tpeak\ttarget, or note")
	paragraph, p := shuffledProse(b), buildProcess(b)
	pages, pdfs, turns := []int{300, 1000, 3000, 10_000}, 1000, 3
	if testing.Short() {
		pages, pdfs, turns = []int{300, 1000}, 30, 1
	}
	p.firstUses(b, t)
	if t.has("pdftotext") {
		for _, count := range pages {
			p.readPDF(b, t, count, writeFile(b, b.TempDir(), "book.pdf", pdfOf(count, paragraph)), turns)
		}
	}

	notes := writeSmallFiles(b, paragraph)
	p.firstKnownEdited(b, t, "10,000 Markdown files", notes, func() { writeFile(b, notes, "0/0.md", []byte(paragraph(6))) })
	shelf := b.TempDir()
	for i := range pdfs {
		writeFile(b, shelf, fmt.Sprint(i, ".pdf"), pdfOf(3, paragraph))
	}
	p.firstKnownEdited(b, t, fmt.Sprint(pdfs, " PDFs of 3 pages"), shelf, func() { writeFile(b, shelf, "0.pdf", pdfOf(3, paragraph)) })
}

// firstUses asks of one small file of each format, with nothing compiled but
// the default plugin.
func (p *process) firstUses(b *testing.B, t table) {
	plugins := filepath.Join(testkit.ModuleDir(b, "github.com/spanseal/spanseal"), "plugins")
	plain := writeFile(b, b.TempDir(), "plain.jsonl", []byte(`{"id": "a", "text": "It needs no extractor."}`))
	p.remove(b, "cache", "artifacts")
	p.ask(b, plain)
	cache, compiled := filepath.Join(p.dir, "cache"), filepath.Join(b.TempDir(), "cache")
	must.OK(b, exec.Command("cp", "-a", cache, compiled).Run())
	for _, sample := range []string{
		"text/testdata/md-table.md", "text/testdata/libreoffice.csv", "extract/testdata/chromium.html", "extract/testdata/libreoffice.epub",
		"mail/testdata/plain.eml", "office/testdata/made/lease.docx", "office/testdata/made/prices.xlsx", "office/testdata/made/deck.pptx",
		"office/testdata/made/lease.libreoffice.odt", "pdf/testdata/programs/lease-libreoffice.pdf",
	} {
		p.remove(b, "cache")
		must.OK(b, exec.Command("cp", "-a", compiled, cache).Run())
		p.remove(b, "artifacts")
		t.cost("first "+filepath.Ext(sample), "1.5s, 400 MiB", p.ask(b, filepath.Join(plugins, sample)))
	}
}

// readPDF compares reading with pdftotext. An ask also indexes, answers and
// seals, so the same ask of text that needs no extractor is taken off.
func (p *process) readPDF(b *testing.B, t table, pages int, pdf string, turns int) {
	text := filepath.Join(b.TempDir(), "book.txt")
	peer := repeat(turns, func() processCost { return finish(b, exec.Command("pdftotext", pdf, text)) })
	plain := writeJSONLines(b, func(add func(any) int) { add(map[string]string{"id": "book", "text": string(readFile(b, text))}) })
	afresh := func(corpus string) processCost {
		return repeat(turns, func() processCost {
			p.forget(b)
			return p.ask(b, corpus)
		})
	}
	whole, rest := afresh(pdf), afresh(plain)
	reading := processCost{whole.wall - rest.wall, whole.cpu - rest.cpu, whole.peakBytes}
	t.cost(fmt.Sprint("a new PDF of ", pages, " pages"), "", whole)
	t.cost("  of which reading", fmt.Sprintf("%.2f ms a page; %.2fx the speed of pdftotext, of 1x", reading.wall.Seconds()*1000/float64(pages), ratio(peer.wall, reading.wall)), reading)
	t.cost("  pdftotext", "", peer)
}

// firstKnownEdited asks of a folder when it is new, when it is known, and after an edit.
func (p *process) firstKnownEdited(b *testing.B, t table, what, dir string, edit func()) {
	cachedCalls := func() int { return len(must.Get(os.ReadDir(filepath.Join(p.dir, "cache", "derived", "calls")))) }
	p.forget(b)
	t.cost(what+", new", "", p.ask(b, dir))
	t.cost("  known", "", repeat(5, func() processCost { return p.ask(b, dir) }))
	before := cachedCalls()
	edit()
	edited := p.ask(b, dir)
	t.cost("  after one edit", fmt.Sprint(cachedCalls()-before, " more cached calls, to extract or to index"), edited)
}
