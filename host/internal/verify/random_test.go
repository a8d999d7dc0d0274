package verify_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/archive"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/report"
)

var (
	firstSeed = flag.Uint64("edits.seed", 0, "the seed of the first random edit")
	scale     = flag.Uint64("edits.scale", 1, "make so many times the usual number of random edits")
)

// eachSeed runs edit n times, and names the seed of one that fails or panics.
func eachSeed(t *testing.T, n uint64, edit func(*rand.Rand) error) {
	t.Helper()
	for seed := *firstSeed; seed < *firstSeed+n**scale; seed++ {
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					t.Fatalf("-edits.seed %d: panic: %v\n%s", seed, cause, debug.Stack())
				}
			}()
			if err := edit(rand.New(rand.NewPCG(seed, 0))); err != nil {
				t.Errorf("-edits.seed %d: %v", seed, err)
			}
		}()
	}
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// spoil returns other bytes: one flipped, or a range cut, repeated or swapped.
func spoil(r *rand.Rand, data []byte) []byte {
	from := r.IntN(len(data))
	to := min(from+1+r.IntN(1<<r.IntN(10)), len(data))
	var spoilt []byte
	switch r.IntN(6) {
	case 0:
		spoilt = data[:from]
	case 1:
		spoilt = slices.Concat(data[:from], data[to:])
	case 2:
		spoilt = slices.Concat(data[:to], data[from:])
	case 3:
		spoilt = slices.Concat(data[from:to], data[:from], data[to:])
	case 4:
		spoilt = slices.Concat(data[:from], []byte(pick(r, []string{" ", "\n", "0", "\xff", `\u0061`})), data[from:])
	}
	if spoilt == nil || bytes.Equal(spoilt, data) {
		spoilt = bytes.Clone(data)
		spoilt[from] ^= 1 << r.IntN(8)
	}
	return spoilt
}

// unbound matches what nothing but the manifest pins: the wording of findings,
// and the name of the host that sealed the run.
var unbound = regexp.MustCompile(`"(message|producer)":"(\\.|[^"\\])*"`)

func TestNoRandomEditIsMissed(t *testing.T) {
	t.Parallel()
	genuine := storedRun()
	names, verifier := slices.Sorted(maps.Keys(genuine)), verify.NewVerifier()
	eachSeed(t, 10_000, func(r *rand.Rand) error {
		edited, name, relisted := maps.Clone(genuine), pick(r, names), false
		if r.IntN(3) == 0 {
			name = record.TraceFile
		}
		if edited[name] = spoil(r, genuine[name]); name != record.ManifestFile && r.IntN(4) == 0 {
			relisted = !bytes.Equal(unbound.ReplaceAll(edited[name], nil), unbound.ReplaceAll(genuine[name], nil))
		}
		if relisted {
			edited.relist()
		}
		if result, err := verifier.Verify(t.Context(), verify.Stored{FS: edited.fs()}); err != nil || !result.Damaged() {
			return errors.Join(fmt.Errorf("an edit to %s (listed again: %t) was missed", name, relisted), err)
		}
		return nil
	})
}

// value is where one lies in a JSON text.
type value struct {
	pointer  string
	from, to int
}

func valuesIn(text []byte) (values []value) {
	decoder := jsontext.NewDecoder(bytes.NewReader(text))
	var open []int
	for {
		kind, length := decoder.StackIndex(decoder.StackDepth())
		from := int(decoder.InputOffset())
		token, err := decoder.ReadToken()
		if err != nil {
			return values
		}
		from += len(text[from:]) - len(bytes.TrimLeft(text[from:], ",:\n"))
		switch token.Kind() {
		case '{', '[':
			open = append(open, from)
			continue
		case '}', ']':
			from, open = open[len(open)-1], open[:len(open)-1]
		default:
			if kind == '{' && length%2 == 0 {
				continue // a name
			}
		}
		values = append(values, value{string(decoder.StackPointer()), from, int(decoder.InputOffset())})
	}
}

var extremes = map[byte][]string{
	'"': {`""`, `"x"`, `"../../x"`, `"#0"`, `"#99"`, `"clerk.nothing"`, `"nobody.check"`, `"validated"`, `"derived"`, `"agent"`, `"call"`, `"search"`, `"é"`},
	'[': {`[]`, `[0,0]`, `[-1,5]`, `[5,1]`, `[0,9223372036854775807]`, `[-9223372036854775808,9223372036854775807]`, `[1,2]`, `[18,19]`},
	'{': {`{}`},
	'0': {`0`, `1`, `-1`, `2`, `33`, `2147483648`, `9223372036854775807`, `18446744073709551615`, `0.5`},
}

// mutate puts another value in place of one, and keeps to its kind: an extreme,
// or one from elsewhere in the text, or a list with its items repeated.
func mutate(r *rand.Rand, text []byte) (mutated []byte, pointer string) {
	values := valuesIn(text)
	kindOf := func(v value) byte { return byte(jsontext.Value(text[v.from:v.to]).Kind()) }
	target := pick(r, values)
	with := []byte("false")
	if choices := extremes[kindOf(target)]; choices != nil {
		with = []byte(pick(r, choices))
	}
	switch r.IntN(3) {
	case 0:
		other := pick(r, slices.DeleteFunc(values, func(v value) bool { return filepath.Base(v.pointer) != filepath.Base(target.pointer) }))
		with = text[other.from:other.to]
	case 1:
		if items := text[target.from+1 : max(target.to-1, target.from+1)]; kindOf(target) == '[' && len(items) > 0 {
			with = fmt.Appendf(nil, "[%s,%[1]s]", items)
		}
	}
	return slices.Concat(text[:target.from], with, text[target.to:]), target.pointer
}

// read does with a run all that `show`, `report` and `diff` do.
func (f *forger) read(name string) error {
	review, err := f.auditor.Review(f.t.Context(), name)
	if err != nil {
		return err
	}
	defer review.Close()
	for call := range review.Run.Trace.Calls() {
		for _, payload := range call.Payloads() {
			_, _ = review.Payload(payload)
		}
	}
	for _, claim := range review.Claims {
		for _, support := range claim.Supports {
			review.Context(support, 10)
		}
	}
	_, err = audit.Diff(f.t.Context(), f.auditor, name, storedExport)
	return errors.Join(err, report.Write(io.Discard, review))
}

// judge returns what an auditor with the lock makes of a forgery, whose corpus
// may be withheld. Whatever verifies must be readable too.
func (f *forger) judge(forgery files, withhold bool, scratch string) (audit.Verdict, error) {
	stored := verify.Stored{FS: forgery.fs()}
	if withhold {
		stored.Withheld = f.confidential
		held := forgery.fs()
		for _, digest := range stored.Withheld {
			delete(held, record.BlobPath(digest))
		}
		stored.FS = held
	}
	result, err := verify.NewVerifier().Verify(f.t.Context(), stored)
	if err != nil || result.Damaged() {
		return audit.Damaged, err
	}
	var export bytes.Buffer
	must.Do(archive.Write(f.t.Context(), &export, archive.Contents{Runs: []archive.Run{{ID: result.Run.Meta.RunID, FS: forgery.fs(), Withheld: stored.Withheld}}}))
	path := filepath.Join(scratch, "forgery.zip")
	must.Do(os.WriteFile(path, export.Bytes(), 0o600))
	verdict := f.audit(path, audit.Options{Depth: audit.Replay}).Verdict
	if verdict == audit.Passed {
		verdict = f.audit(path, audit.Options{Pins: []string{storedLock}}).Verdict
	}
	return verdict, f.read(path)
}

// unprovable are the parts of a record that only a signature can vouch for.
var unprovable = regexp.MustCompile(`^(trace.jsonl/call/effects/0/reply/head|run_meta.json/producer|spec.json/id)`)

func TestNoRandomForgeryPassesOrPanics(t *testing.T) {
	t.Parallel()
	f, scratch := newForger(t), t.TempDir()
	id, verdicts := f.genuine.read().Meta.RunID, map[audit.Verdict]int{}
	eachSeed(t, 1500, func(r *rand.Rand) error {
		edited := f.copy()
		name := pick(r, []string{record.TraceFile, record.TraceFile, record.TraceFile, record.TraceFile, record.MetaFile, record.PlanFile, record.SpecFile})
		var pointer string
		edited[name], pointer = mutate(r, edited[name])
		run, err := record.ReadRun(edited.fs())
		if err != nil {
			return nil //nolint:nilerr // it is refused before any check
		}
		if r.IntN(2) == 0 {
			run.Trace.Header.SpecID = run.Spec.ContentID()
		}
		forgery, withhold := reseal(run, blob.FromMap(f.blobs)), r.IntN(3) == 0
		if bytes.Contains(forgery[record.MetaFile], []byte(id)) && name != record.PlanFile {
			return nil // sealing has undone the edit
		}
		verdict, err := f.judge(forgery, withhold, scratch)
		if verdicts[verdict]++; verdict == audit.Passed && !bytes.Equal(edited[name], f.genuine[name]) && !unprovable.MatchString(name+pointer) {
			return fmt.Errorf("a forgery of %s%s passed", name, pointer)
		}
		return err
	})
	if verdicts[audit.Damaged] == 0 || verdicts[audit.Differs] == 0 {
		t.Errorf("the forgeries are too alike: %v", verdicts)
	}
	t.Log(verdicts)
}

// Here all that follows from a forged result is made to agree with it, so the
// forgery reaches every reader.
func TestNoRandomLieAboutAResultPassesOrPanics(t *testing.T) {
	t.Parallel()
	f, scratch := newForger(t), t.TempDir()
	verdicts := map[audit.Verdict]int{}
	eachSeed(t, 200, func(r *rand.Rand) error {
		target, lied := pick(r, []record.Ref{"clerk.search", "clerk.reason", "clerk.check"}), ""
		forgery, err := f.remake(lie{result: func(function record.Ref, result *abi.Result) {
			if function != target || result.Fault != nil {
				return
			}
			// The clerk cites whole passages, which would leave spans untried.
			honest := result.Output
			spanned := strings.NewReplacer(`"}]},`, `","span":[1,9]}]},`, `"pass"`, `"pass","sentences":[[0,34]]`).Replace(string(honest))
			if result.Output, _ = mutate(r, []byte(spanned)); !bytes.Equal(result.Output, honest) {
				lied = string(result.Output)
			}
		}})
		if err != nil {
			return nil //nolint:nilerr // not even the state machine takes it
		}
		verdict, err := f.judge(forgery, r.IntN(3) == 0, scratch)
		if verdicts[verdict]++; verdict == audit.Passed && lied != "" {
			return fmt.Errorf("%s passed as saying %s", target, lied)
		}
		return err
	})
	if verdicts[audit.Differs] == 0 {
		t.Errorf("no lie got past verification: %v", verdicts)
	}
	t.Log(verdicts)
}
