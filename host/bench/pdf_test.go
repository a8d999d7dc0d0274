//go:build unix

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/sandbox"
	"github.com/spanseal/spanseal/plugins/builds"
)

// BenchmarkPDF reads the PDFs in the folder that SPANSEAL_BENCH_PDFS names,
// in the sandbox and with pdftotext, one file after another.
func BenchmarkPDF(b *testing.B) {
	t := newTable(b, "\tspanseal\tpdftotext\ttarget")
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("SPANSEAL_BENCH_PDFS"), "*.pdf"))
	if len(paths) == 0 || !t.has("pdftotext") {
		b.Skip("needs pdftotext, and PDFs in the folder that SPANSEAL_BENCH_PDFS names")
	}
	engine, err := sandbox.New(b.Context(), sandbox.Options{})
	must.OK(b, err)
	defer engine.Close()
	plugin, err := engine.Load(b.Context(), builds.Named("pdf").Module(), sandbox.Config{})
	must.OK(b, err)

	var wall, cpu [2]time.Duration
	var all agreement
	var below []string
	pages := 0
	for _, path := range paths {
		var ours, theirs []byte
		count, before := 0, cpuSoFar(b)
		wall[0] += timed(func() { ours, count = extractPDF(b, plugin, readFile(b, path)) })
		cpu[0] += cpuSoFar(b) - before
		peer := exec.Command("pdftotext", "-q", path, "-")
		wall[1] += timed(func() { theirs, err = peer.Output() })
		must.OK(b, err)
		cpu[1] += peer.ProcessState.UserTime() + peer.ProcessState.SystemTime()

		a := compareWords(ours, theirs)
		if min(a.recall(), a.precision()) < 99 {
			below = append(below, fmt.Sprintf("  %s\t%v", filepath.Base(path), a))
		}
		all, pages = agreement{all.both + a.both, all.ours + a.ours, all.theirs + a.theirs}, pages+count
	}
	t.row("%d files, %d pages: time\t%v\t%v\t1x; it is %.2fx", len(paths), pages, wall[0], wall[1], ratio(wall[1], wall[0]))
	t.row("CPU\t%v\t%v\t", cpu[0], cpu[1])
	t.row("recall / precision of words\t%v\t\t99 / 99", all)
	for _, line := range below {
		t.row("%s\t\t", line)
	}
}

// extractPDF makes the calls that a corpus does: one for the first pages, which
// also counts them, and then the others in parallel.
func extractPDF(b *testing.B, plugin *sandbox.Plugin, file []byte) (text []byte, pages int) {
	const fewPages, laterCalls, mostPages = 32, 8, 256
	call := func(first, count int) ([]byte, int, error) {
		input, _ := json.Marshal(abi.ExtractInput{Extension: ".pdf", FirstPage: first, MaxPages: count})
		result, err := plugin.Do(b.Context(), sandbox.Call{Function: "extract", Input: input, Blobs: []sandbox.Blob{bytes.NewReader(file)}, Pure: true})
		if err != nil {
			return nil, 0, err
		}
		var output abi.ExtractOutput
		if err := json.Unmarshal(result.Output, &output); err != nil {
			return nil, 0, err
		}
		return result.Blobs[output.Text-1], output.Pages, nil
	}
	text, pages, err := call(1, fewPages)
	must.OK(b, err)

	size := min(max((pages-fewPages+laterCalls-1)/laterCalls, fewPages), mostPages)
	later := make([][]byte, (max(pages-fewPages, 0)+size-1)/size)
	var calls errgroup.Group
	calls.SetLimit(runtime.GOMAXPROCS(0))
	for i := range later {
		calls.Go(func() (err error) {
			later[i], _, err = call(1+fewPages+i*size, size)
			return err
		})
	}
	must.OK(b, calls.Wait())
	return append(text, bytes.Join(later, nil)...), pages
}

func cpuSoFar(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must.OK(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// agreement counts the words of two texts, whatever their order.
type agreement struct{ both, ours, theirs int }

func (a agreement) recall() float64 { return 100 * float64(a.both) / float64(max(a.theirs, 1)) }

func (a agreement) precision() float64 { return 100 * float64(a.both) / float64(max(a.ours, 1)) }

func (a agreement) String() string { return fmt.Sprintf("%.2f / %.2f", a.recall(), a.precision()) }

// pdfWord is a run of letters and digits, or one character of Chinese or Japanese.
var pdfWord = regexp.MustCompile(`[\x{2E80}-\x{9FFF}]|[^\x{2E80}-\x{9FFF}\pP\pS\pZ\pC]+`)

func compareWords(ours, theirs []byte) (a agreement) {
	counts := map[string]int{}
	for _, word := range pdfWord.FindAll(norm.NFKC.Bytes(theirs), -1) {
		counts[string(word)]++
		a.theirs++
	}
	for _, word := range pdfWord.FindAll(norm.NFKC.Bytes(ours), -1) {
		a.ours++
		if counts[string(word)] > 0 {
			counts[string(word)]--
			a.both++
		}
	}
	return a
}
