//go:build unix

package bench

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkLoad asks of files that are very long, when they are new and when they
// are known. With -short they have a tenth of the size.
func BenchmarkLoad(b *testing.B) {
	t, p := newTable(b, "ask\ttime\tCPU\tpeak\ttarget, or note"), buildProcess(b)
	count, pages := 1_000_000, 10_000
	if testing.Short() {
		count, pages = count/10, pages/10
	}
	for _, long := range []struct{ what, name, start, line string }{
		{"rows of HTML", "parts.html", "<table><tr><th>Part<th>Colour<th>Price</tr>\n", "<tr><td>Bolt %d</td><td>red</td><td>7</td></tr>\n"},
		{"rows of CSV", "parts.csv", "Part,Colour,Price\n", "Bolt %d,red,7\n"},
		{"headings", "parts.md", "", "# Bolt %d\n\n"},
	} {
		text := []byte(long.start)
		for i := range count {
			text = fmt.Appendf(text, long.line, i)
		}
		file := writeFile(b, b.TempDir(), long.name, text)
		p.forget(b)
		t.cost(fmt.Sprint(count, " ", long.what), "read", p.ask(b, file))
		t.cost("  again", "paid once", repeat(3, func() processCost { return p.ask(b, file) }))
	}

	paragraph := shuffledProse(b)
	p.ask(b, writeFile(b, b.TempDir(), "page.pdf", pdfOf(1, paragraph))) // compiles the reader
	p.askWithinBudget(b, t, writeFile(b, b.TempDir(), fmt.Sprint(pages, " pages.pdf"), pdfOf(pages, paragraph)))
}

// askWithinBudget asks until there is an answer, which comes only if each attempt
// keeps its work. It reports the slowest.
func (p *process) askWithinBudget(b *testing.B, t table, file string) {
	const mostAttempts = 100
	var slowest processCost
	for attempt := 1; attempt <= mostAttempts; attempt++ {
		command, start := p.command(b, "ask", handbookQuestion, "--corpus", file, "--time-budget", "2s"), time.Now()
		out, err := command.CombinedOutput()
		if err != nil && !bytes.Contains(out, []byte("time")) {
			b.Fatalf("%v\n%s", err, out)
		}
		if cost := costOf(command.ProcessState, time.Since(start)); cost.wall > slowest.wall {
			slowest = cost
		}
		if err == nil {
			t.cost(filepath.Base(file)+" with --time-budget 2s", fmt.Sprint("2s; done at attempt ", attempt), slowest)
			return
		}
	}
	b.Errorf("%d attempts gave no answer", mostAttempts)
}
