package manual_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// A session is the terminal of one page's reader.
type session struct {
	t    *testing.T
	page string

	keyboard io.Writer
	// prompts has the working folder, each time that the shell has done a block.
	prompts *bufio.Scanner
	dir     string

	// script is the last block that ran, and output the file of what it prints.
	script, output string
	// swaps are the pairs of the stand-ins that have started, by what they stand for.
	swaps map[string][]string
}

func newSession(t *testing.T, page string) *session {
	s := &session{t: t, page: page, dir: t.TempDir(), swaps: map[string][]string{}}
	checkout, err := filepath.Abs(root)
	must.OK(t, err)
	shell := exec.Command(testkit.Tool(t, "bash"), "-e", "-o", "pipefail")
	shell.Dir = s.dir
	shell.Env = append(os.Environ(), "CHECKOUT="+checkout, "DOCKER_CONFIG="+t.TempDir(), "GOPROXY=off", "npm_config_audit=false", "npm_config_fund=false", "npm_config_prefer_offline=true")
	keyboard, err := shell.StdinPipe()
	must.OK(t, err)
	prompts, err := shell.StdoutPipe()
	must.OK(t, err)
	must.OK(t, shell.Start())
	t.Cleanup(func() { _, _ = keyboard.Close(), shell.Wait() }) // a failure has been reported
	s.keyboard, s.prompts = keyboard, bufio.NewScanner(prompts)
	must.OK(t, s.enter("trap 'kill -9 $(jobs -p) || true; wait' EXIT\n"+given[page]))
	s.script = ""
	return s
}

var address = regexp.MustCompile(`\w+://[^/\s:]*|localhost|[\w.]*example\.(com|org)`)

func (s *session) run(script string) error {
	var kept string
	for line := range strings.Lines(script) {
		if !slices.ContainsFunc(notRun, func(n exception) bool { return strings.Contains(line, n.command) }) {
			kept += line
		}
	}
	for _, tool := range tools.FindAllString(kept, -1) {
		testkit.Tool(s.t, tool)
	}
	for command, language := range compilers {
		if strings.Contains(kept, command) {
			testkit.Compiler(s.t, language)
		}
	}
	kept = s.withStandIns(kept)
	for _, found := range address.FindAllString(kept, -1) {
		if !strings.HasSuffix(found, "://127.0.0.1") {
			return fmt.Errorf("%s needs a stand-in on loopback", found)
		}
	}
	return s.enter(kept)
}

// enter has the shell run a script. A command that it leaves in the background
// goes on writing to this script's output.
func (s *session) enter(script string) error {
	file := filepath.Join(s.t.TempDir(), "script")
	must.OK(s.t, os.WriteFile(file, []byte(script), 0o600))
	s.script, s.output = script, file+".out"
	_, err := fmt.Fprintf(s.keyboard, "source '%s' </dev/null >'%s' 2>&1; pwd\n", file, s.output)
	if err != nil || !s.prompts.Scan() {
		return fmt.Errorf("this fails:\n%s\nIt printed:\n%s", script, s.printed())
	}
	s.dir = s.prompts.Text()
	return nil
}

func (s *session) printed() string {
	output, err := os.ReadFile(s.output)
	must.OK(s.t, err)
	return string(output)
}

// expect compares what the last script printed. As a reader would, it waits for
// a command in the background to say that it is ready.
func (s *session) expect(shown string) error {
	if s.script == "" {
		return errors.New("no command has run that could print this")
	}
	shown = s.withStandIns(shown)
	deadline := time.Now().Add(time.Minute)
	for !prints(s.printed(), shown) {
		if !strings.HasSuffix(s.script, "&\n") || time.Now().After(deadline) {
			return fmt.Errorf("the page shows:\n%s\nThe commands printed:\n%s", shown, s.printed())
		}
		time.Sleep(20 * time.Millisecond)
	}
	return nil
}

// prints reports whether each line that is shown is a whole line of the output, in
// that order. Other lines may come between, a run of spaces counts as one, and "…"
// stands for any part of a line.
func prints(output, shown string) bool {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	rest := strings.Split(output, "\n")
	for line := range strings.Lines(shown) {
		if line = squeeze(line); line == "" {
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + "$")
		at := slices.IndexFunc(rest, func(printed string) bool { return pattern.MatchString(squeeze(printed)) })
		if at < 0 {
			return false
		}
		rest = rest[at+1:]
	}
	return true
}

func (s *session) save(name, text string) error {
	return os.WriteFile(filepath.Join(s.dir, name), []byte(s.withStandIns(text)), 0o600)
}

func (s *session) withStandIns(text string) string {
	var pairs []string
	for original, start := range standIns {
		if !strings.Contains(text, original) {
			continue
		}
		if _, started := s.swaps[original]; !started {
			s.swaps[original] = start(s.t)
		}
		pairs = append(pairs, s.swaps[original]...)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
