package compiler

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm/compiler/compilertest"
)

var (
	harmless = compilertest.ManyTypes(1, 1)
	endless  = compilertest.NestedLoops(15_000)
)

func jobOf(dir string, modules ...[]byte) (job Job) {
	for _, module := range modules {
		job.Sources = append(job.Sources, Source{Binary: module})
	}
	job.Dir = dir
	return job
}

func wantTooComplex(t *testing.T, err error, cause string) {
	t.Helper()
	if !errors.Is(err, ErrTooComplex) || !strings.Contains(err.Error(), cause) || hint.Of(err) == "" {
		t.Errorf("got %v, want a refusal for %q, with a hint", err, cause)
	}
}

func TestCostlyModulesAreRefused(t *testing.T) {
	for name, test := range map[string]struct {
		module []byte
		cause  string
	}{
		"7.7 kB of wide calls":        {compilertest.WideCalls(1, 1_400), "MiB of memory"},
		"100 kB of wide calls":        {compilertest.WideCalls(17, 1_400), "MiB of memory"},
		"many cheap functions":        {compilertest.WideCalls(24, 30), "MiB of code"},
		"many types and no more work": {compilertest.ManyTypes(99_000, 100_000), "99000 types"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Compile(t.Context(), jobOf(t.TempDir(), test.module))
			wantTooComplex(t, err, test.cause)
		})
	}
}

func TestTimeIsLimited(t *testing.T) {
	job := jobOf("", endless)
	l := limitsFor(job)
	l.Time = 300 * time.Millisecond
	_, err := compileWithin(t.Context(), job, l)
	wantTooComplex(t, err, "processor time")
}

func TestLinksShareOneLimit(t *testing.T) {
	half := compilertest.WideCalls(12, 30)
	must.Get(Compile(t.Context(), jobOf(t.TempDir(), half)))
	_, err := Compile(t.Context(), jobOf(t.TempDir(), half, half))
	wantTooComplex(t, err, "MiB of code")
}

func TestTheCallerCanStopAChild(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := Compile(ctx, jobOf("", endless)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

// The system closes the pipes of a parent that is killed.
func TestAnOrphanTidiesUpAndEnds(t *testing.T) {
	ordered := order{Job: jobOf(t.TempDir(), endless)}
	ordered.Limits = limitsFor(ordered.Job)
	child := must.Get(command(t.Context(), ordered))
	stdin := must.Get(child.StdinPipe())
	if err := errors.Join(child.Start(), gob.NewEncoder(stdin).Encode(ordered)); err != nil {
		t.Fatal(err)
	}
	for len(must.Get(os.ReadDir(ordered.Job.Dir))) == 0 {
		time.Sleep(5 * time.Millisecond) // until it is at work
	}
	if err := errors.Join(stdin.Close(), child.Wait()); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(ordered.Job.Dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("its folder is left: %v", err)
	}
}

// This stands for a package of an embedding program that is initialised before
// ours, and does rash things.
var _ = func() bool {
	if !slices.Contains(os.Args, childArgument) {
		return false
	}
	fmt.Println("starting up")
	if os.Getenv("GODEBUG") == "rash=1" {
		_ = os.WriteFile("app.log", nil, 0o600)
	}
	if os.Getenv("GODEBUG") == "needy=1" && os.Getenv("DATABASE_URL") == "" {
		panic("DATABASE_URL is not set")
	}
	return true
}()

func TestAnEarlierInitReachesNoneOfTheUsersFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GODEBUG", "rash=1")
	must.Get(Compile(t.Context(), jobOf("", harmless)))
	if left := must.Get(filepath.Glob("*")); len(left) > 0 {
		t.Errorf("the child left %q", left)
	}
}

func TestAProgramThatCannotBeAChildIsToldWhatToDo(t *testing.T) {
	t.Setenv("GODEBUG", "needy=1")
	t.Setenv("DATABASE_URL", "a secret")
	_, err := Compile(t.Context(), jobOf("", harmless))
	if err == nil || !strings.Contains(err.Error(), "DATABASE_URL is not set") || !strings.Contains(hint.Of(err), modeVariable) {
		t.Errorf("got %v", err)
	}
	t.Setenv(modeVariable, unbounded)
	must.Get(Compile(t.Context(), jobOf("", harmless)))
}
