package main

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/dustin/go-humanize"

	"github.com/spanseal/spanseal/host"
)

// progress keeps one line at the foot of a terminal for work that takes long
// enough to notice. Anywhere else it shows nothing.
type progress struct {
	file  *os.File
	start sync.Once

	mu       sync.Mutex
	enabled  bool
	tasks    []host.Progress
	onScreen bool
}

func newProgress(file *os.File) *progress {
	return &progress{file: file, enabled: term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

func (p *progress) update(task host.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.enabled {
		return
	}
	p.tasks = slices.DeleteFunc(p.tasks, func(t host.Progress) bool { return t.Task == task.Task })
	if task.Done < task.Total {
		p.tasks = append(p.tasks, task)
	}
	p.start.Do(func() { go p.animate() })
}

func (p *progress) animate() {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	for frame, enabled := 0, true; enabled; frame++ {
		time.Sleep(120 * time.Millisecond)
		p.aside(func() {
			enabled = p.enabled
			if !enabled || len(p.tasks) == 0 {
				return
			}
			task := p.tasks[len(p.tasks)-1]
			line := fmt.Sprintf("%c %s", frames[frame%len(frames)], task.Task)
			if task.Total > 1 {
				line += fmt.Sprintf(" %d%%", 100*task.Done/task.Total)
			}
			_, _ = p.file.WriteString(line)
			p.onScreen = true
		})
	}
}

// aside clears the line, and keeps it clear while write runs.
func (p *progress) aside(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.onScreen {
		_, _ = p.file.WriteString("\r\x1b[K")
		p.onScreen = false
	}
	write()
}

func (p *progress) stop() { p.aside(func() { p.enabled = false }) }

// tally shows on a terminal how many runs have ended, out of a total if that is
// known.
type tally struct {
	progress    *progress
	done, total int
	task        string
}

func (a *app) tally(total int) *tally { return &tally{progress: a.progress, total: total} }

func (t *tally) add() {
	t.end()
	t.done++
	shown := host.Progress{Task: count(t.done, "run"), Total: 1}
	if t.total > 0 {
		shown = host.Progress{Task: fmt.Sprintf("%s of %s,", humanize.Comma(int64(t.done)), count(t.total, "run")), Done: int64(t.done), Total: int64(t.total)}
	}
	t.task = shown.Task
	t.progress.update(shown)
}

func (t *tally) end() { t.progress.update(host.Progress{Task: t.task}) }
