//go:build unix

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// BenchmarkLarge times each command on large inputs. Each column starts with no
// run and no index, and with only the default plugin compiled.
func BenchmarkLarge(b *testing.B) {
	t := newTable(b, "time, peak MiB\t10,000 files\t50 MB text\t300-page PDF\t20 MB module\t100,000 events")
	paragraph, p := shuffledProse(b), buildProcess(b)
	ask := func(corpus string) func() processCost { return func() processCost { return p.ask(b, corpus) } }
	module := buildLargeModule(b)
	jobs := []func() processCost{ // each makes a new run
		ask(writeSmallFiles(b, paragraph)), ask(writeLongText(b, paragraph)), ask(writeLongPDF(b, paragraph)),
		func() processCost { return p.run(b, "call", module, "_start", "--input", "hello", p.freshSeed()) },
		func() processCost { return p.converseAtLength(b) },
	}
	commands := []string{"verify A", "replay --frozen A", "replay A", "show A", "report A -o report.html", "export A -o artifacts/run.zip --with-corpus", "diff A B"}

	costs := make([][]processCost, len(jobs))
	for i, job := range jobs {
		p.forget(b)
		costs[i] = times(2, job)
		runs, _ := filepath.Glob(filepath.Join(p.dir, "artifacts", "runs", "*"))
		for _, command := range commands {
			args := strings.Fields(command)
			if args[slices.Index(args, "A")] = runs[0]; args[0] == "diff" {
				args[2] = runs[1]
			}
			costs[i] = append(costs[i], p.run(b, args...))
		}
	}
	for row, name := range append([]string{"first run A", "another A"}, commands...) {
		name, _, _ = strings.Cut(name, " A")
		cells := []any{name}
		for _, column := range costs {
			cells = append(cells, column[row].wall, column[row].peakBytes>>20)
		}
		t.row("%s"+strings.Repeat("\t%v, %d", len(costs)), cells...)
	}
}

func writeFile(b *testing.B, dir, name string, data []byte) string {
	path := filepath.Join(dir, name)
	must.OK(b, os.MkdirAll(filepath.Dir(path), 0o700))
	must.OK(b, os.WriteFile(path, data, 0o600))
	return path
}

func writeSmallFiles(b *testing.B, paragraph func(int) string) string {
	dir := b.TempDir()
	for i := range 10_000 {
		writeFile(b, dir, fmt.Sprintf("%d/%d.md", i/100, i), fmt.Appendf(nil, "# Note %d\n\n%s\n", i, paragraph(6)))
	}
	return dir
}

func writeLongText(b *testing.B, paragraph func(int) string) string {
	var text []byte
	for len(text) < 50e6 {
		text = append(text, paragraph(6)+"\n\n"...)
	}
	return writeFile(b, b.TempDir(), "long.txt", text)
}

func writeLongPDF(b *testing.B, paragraph func(int) string) string {
	return writeFile(b, b.TempDir(), "book.pdf", pdfOf(300, paragraph))
}

// pdfOf fills pages with lines of text in a standard font.
func pdfOf(pages int, paragraph func(int) string) []byte {
	awkward, line := regexp.MustCompile(`[^ -~]|[()\\]`), regexp.MustCompile(`.{1,90} `)
	objects, kids := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"}, ""
	for range pages {
		content := "BT /F 10 Tf 12 TL 50 780 Td " + line.ReplaceAllString(awkward.ReplaceAllString(paragraph(22), "")+" ", "($0) Tj T* ") + "ET"
		objects = append(objects, fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content),
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents %d 0 R>>", len(objects)+1))
		kids += fmt.Sprintf("%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>>>", pages, kids)
	file, offsets := bytes.NewBufferString("%PDF-1.7\n"), ""
	for i, object := range objects {
		offsets += fmt.Sprintf("%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(file, "xref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, offsets, file.Len())
	return file.Bytes()
}

func buildLargeModule(b *testing.B) string {
	build := exec.Command("go", "build", "-C", "testdata/large", "-trimpath")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	module := compileModule(b, build)
	if len(module) < 19e6 || len(module) > 22e6 {
		b.Fatalf("the module has %d bytes; change what testdata/large links", len(module))
	}
	return writeFile(b, b.TempDir(), "large.wasm", module)
}

// converseAtLength has an agent call calc over MCP until the trace has 100,000
// events. The time is that of sealing them, and the peak is the whole process's.
func (p *process) converseAtLength(b *testing.B) processCost {
	const events, eventsOfACall = 100_000, 7
	agent, command := p.startMCP(b, "--corpus", p.handbook, p.freshSeed())
	for i := range events/eventsOfACall + 1 {
		agent.call("calc_calculate", fmt.Appendf(nil, `{"expression": "%d * 19.90"}`, i))
	}
	syscall.Sync()
	sealing := timed(func() { agent.call("finish", []byte("{}")) })
	must.OK(b, agent.Close())
	traces, _ := filepath.Glob(filepath.Join(p.dir, "artifacts", "runs", "*", "trace.jsonl"))
	if lines := bytes.Count(readFile(b, traces[0]), []byte("\n")); lines < events || lines > events*1.01 {
		b.Fatalf("the trace has %d events", lines)
	}
	return costOf(command.ProcessState, sealing)
}
