package compiler

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// childArgument marks a child, as its only argument and in its environment.
const childArgument = "compile-for-parent"

// A child never gets further than this. So a program that embeds the sandbox needs
// no hook, and neither its main function nor the init of any package that imports
// the sandbox runs twice.
func init() {
	if len(os.Args) == 2 && os.Args[1] == childArgument && os.Getenv(modeVariable) == childArgument {
		if serve(os.Stdin, os.Stdout) != nil {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// greeting comes before the reply, and after whatever another init may print. It
// also shows that the child is the same version of the program.
func greeting() []byte { return []byte("\nspanseal compiler " + Version() + "\n") }

// order is what a child reads.
type order struct {
	Job    Job
	Limits limits
	// Scratch is its working folder, or "".
	Scratch string
}

// reply is what it writes.
type reply struct {
	Modules []Module
	Failure *failure
}

// serve returns with the work still running if it passes a limit, or if the parent
// has gone. Ending the process is what stops it.
func serve(in io.Reader, out io.Writer) error {
	if _, err := out.Write(greeting()); err != nil {
		return err
	}
	var ordered order
	if err := gob.NewDecoder(in).Decode(&ordered); err != nil {
		return err
	}
	replies, orphaned := make(chan reply), make(chan struct{})
	go func() { replies <- ordered.fulfil() }()
	go func() { replies <- reply{Failure: failureOf(ordered.Limits.watch())} }()
	go func() {
		_, _ = io.Copy(io.Discard, in)
		close(orphaned)
	}()
	select {
	case first := <-replies:
		return gob.NewEncoder(out).Encode(first)
	case <-orphaned:
		return errors.Join(os.RemoveAll(ordered.Job.Dir), os.RemoveAll(ordered.Scratch))
	}
}

func (o order) fulfil() reply {
	modules, err := o.Job.run(context.Background())
	if err == nil && o.Job.Dir != "" {
		err = o.Limits.checkCode(o.Job.Dir)
	}
	if err != nil {
		return reply{Failure: failureOf(err)}
	}
	return reply{Modules: modules}
}

// failure is an error on its way between processes.
type failure struct {
	Text, Hint         string
	TooComplex, Folder bool
}

func failureOf(err error) *failure {
	return &failure{err.Error(), hint.Of(err), errors.Is(err, ErrTooComplex), errors.Is(err, ErrFolder)}
}

func (f *failure) Error() string { return f.Text }

func (f *failure) Is(target error) bool {
	return f.TooComplex && target == ErrTooComplex || f.Folder && target == ErrFolder
}

func (f *failure) restore() error {
	if f == nil {
		return nil
	}
	return hint.Wrap(f, "%s", f.Hint)
}
