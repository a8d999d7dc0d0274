package compiler

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// turns bounds the children of this process, and so their memory together.
var turns = make(chan struct{}, max(2, runtime.GOMAXPROCS(0)/maxWorkers))

// compileWithin has a child do the job.
func compileWithin(ctx context.Context, job Job, l limits) (_ []Module, err error) {
	for _, source := range job.Sources {
		if err := checkShape(source); err != nil {
			return nil, source.blame(err)
		}
	}
	if job.Dir != "" {
		if job.Dir, err = filepath.Abs(job.Dir); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrFolder, err)
		}
	}
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	// The child keeps its own limits. This one is for a child that is stuck.
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute+20*l.Time, errors.New("the process that compiles modules is stuck"))
	defer cancel()

	ordered := order{Job: job, Limits: l}
	// If there can be no such folder, the child shares ours.
	ordered.Scratch, _ = os.MkdirTemp("", "spanseal-compiler-")
	defer os.RemoveAll(ordered.Scratch)
	got, err := ask(ctx, ordered)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, err
	}
	return got.Modules, got.Failure.restore()
}

// ask starts a child, and returns its reply.
func ask(ctx context.Context, ordered order) (got reply, err error) {
	child, err := command(ctx, ordered)
	if err != nil {
		return got, cannotStart(err)
	}
	var stdout, stderr bytes.Buffer
	child.Stdout, child.Stderr = &stdout, &stderr
	// This stays open until the child has ended, or this process has.
	stdin, err := child.StdinPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return got, cannotStart(err)
	}
	_ = gob.NewEncoder(stdin).Encode(ordered) // it fails only if the child has, which is reported below
	_ = child.Wait()                          // a whole reply counts, and without one its state says why

	_, answer, greeted := bytes.Cut(stdout.Bytes(), greeting())
	if greeted && gob.NewDecoder(bytes.NewReader(answer)).Decode(&got) == nil {
		return got, nil
	}
	lastWords, _, _ := strings.Cut(stderr.String(), "\n")
	err = fmt.Errorf("it ended with %v, saying %.200q", child.ProcessState, lastWords)
	if !greeted {
		return got, cannotStart(err)
	}
	return got, fmt.Errorf("the process that compiles modules failed: %w", err)
}

// command is this program as a child. Some of its packages are initialised before
// this one catches it, so it gets a folder of its own and none of the user's
// settings or secrets for them to act on.
func command(ctx context.Context, ordered order) (*exec.Cmd, error) {
	if mode := buildSetting("-buildmode"); mode != "" && mode != "exe" && mode != "pie" {
		return nil, fmt.Errorf("its Go code is a library, built as %s", mode)
	}
	// On Linux this is the running program, even after an upgrade has replaced its file.
	program := "/proc/self/exe"
	if runtime.GOOS != "linux" {
		var err error
		if program, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	child := exec.CommandContext(ctx, program, childArgument)
	child.Args[0], child.Dir, child.SysProcAttr, child.WaitDelay = os.Args[0], ordered.Scratch, apartFromTerminal(), time.Second
	child.Env = []string{
		modeVariable + "=" + childArgument,
		fmt.Sprint("GOMAXPROCS=", min(runtime.GOMAXPROCS(0), maxWorkers)),
		// Garbage is collected seldom, but never counts against the limit.
		"GOGC=300", fmt.Sprint("GOMEMLIMIT=", ordered.Limits.Memory/4*3),
	}
	// These decide which libraries it finds, and which of the processor's features it uses.
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "GODEBUG"} {
		if value, set := os.LookupEnv(name); set {
			child.Env = append(child.Env, name+"="+value)
		}
	}
	return child, nil
}

func cannotStart(err error) error {
	return hint.Wrap(fmt.Errorf("this program could not start itself again to compile a module: %w", err),
		"if a package's init needs the environment, have it import the sandbox package, which then goes first; "+
			"if you trust the modules, %s=%s in the environment compiles them with no second process", modeVariable, unbounded)
}

func buildSetting(key string) string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == key {
				return setting.Value
			}
		}
	}
	return ""
}
