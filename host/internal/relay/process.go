package relay

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// process is a server's command, with all that it starts.
type process struct {
	command *exec.Cmd
	in      io.WriteCloser
	log     tail
	// killAll ends the command and its children.
	killAll func()
	// exited is closed once they are gone, and their log has been read.
	exited chan struct{}
}

func (l *link) overPipes(settings record.Server, dir string) (sdk.Transport, error) {
	command, err := commandOf(settings, l.secrets)
	if err != nil {
		return nil, err
	}
	p := &process{command: command, exited: make(chan struct{})}
	// The pipes of package exec would close at the exit, and lose a last answer.
	out, theirOut, outErr := os.Pipe()
	log, theirLog, logErr := os.Pipe()
	defer theirOut.Close()
	defer theirLog.Close()
	context.AfterFunc(l.life, func() { _, _ = out.Close(), log.Close() })
	command.Dir, command.Stdout, command.Stderr = dir, theirOut, theirLog
	p.in, err = command.StdinPipe()
	if err := errors.Join(outErr, logErr, err); err != nil {
		return nil, err
	}
	killAll, err := startTied(command)
	if err != nil {
		return nil, fmt.Errorf("starting the server: %w", err)
	}
	p.killAll, l.process = sync.OnceFunc(killAll), p
	go p.watch(metered{log, l})
	context.AfterFunc(l.life, func() {
		_ = p.in.Close() // which ends a write that waits
		p.killAll()
	})
	return &sdk.IOTransport{Reader: &messages{lines: bufio.NewReader(metered{out, l}), log: &p.log}, Writer: p.in, MaxLineLength: -1}, nil
}

// commandOf gives the command its own variables, and of ours only those that it
// needs to find programs.
func commandOf(settings record.Server, secrets effects.Lender) (*exec.Cmd, error) {
	command := exec.Command(settings.Command[0])
	if command.Err != nil {
		return nil, hint.Wrap(command.Err, "give the program and each argument as an item of command, and a program that is not on the PATH by its path")
	}
	for _, template := range settings.Command[1:] {
		argument, err := secrets.Fill(template)
		if err != nil {
			return nil, err
		}
		command.Args = append(command.Args, argument)
	}
	for _, name := range inherited {
		command.Env = append(command.Env, name+"="+os.Getenv(name))
	}
	for name, template := range settings.Env {
		value, err := secrets.Fill(template)
		if err != nil {
			return nil, err
		}
		command.Env = append(command.Env, name+"="+value)
	}
	return command, nil
}

// watch keeps the log, and lets no child outlive the command.
func (p *process) watch(log io.Reader) {
	defer close(p.exited)
	read := make(chan struct{})
	go func() {
		defer close(read)
		_, _ = io.Copy(&p.log, log)
	}()
	_ = p.command.Wait() // ProcessState has the status
	p.killAll()
	select {
	case <-read:
	case <-time.After(grace): // a daemon has left the group, and holds the pipe
	}
}

func (p *process) kill() {
	p.killAll()
	<-p.exited
}

// explain ends a process whose connection broke with err, and says what is known of why.
func (p *process) explain(err error, secrets effects.Lender) error {
	p.kill()
	if state := p.command.ProcessState; state.Exited() || errors.Is(err, io.EOF) {
		err = fmt.Errorf("the server stopped (%s)", state)
	}
	// Secrets go before the text is cut, which could leave half of one.
	const most = 600
	said := strings.TrimSpace(secrets.Scrub(p.log.String()))
	if said == "" {
		return err
	}
	return fmt.Errorf("%w, after it wrote %q", err, strings.ToValidUTF8(said[max(0, len(said)-most):], ""))
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 32 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

// messages is a server's output, less the lines that are plainly for people. The
// protocol forbids those, but many servers print a greeting.
type messages struct {
	lines *bufio.Reader
	log   io.Writer
	rest  []byte
}

func (m *messages) Read(p []byte) (int, error) {
	for len(m.rest) == 0 {
		line, err := m.lines.ReadBytes('\n')
		if err != nil {
			return 0, err
		}
		if bytes.HasPrefix(line, []byte("{")) {
			m.rest = line
		} else {
			_, _ = m.log.Write(line)
		}
	}
	n := copy(p, m.rest)
	m.rest = m.rest[n:]
	return n, nil
}

// Close leaves the pipe to the link.
func (*messages) Close() error { return nil }
