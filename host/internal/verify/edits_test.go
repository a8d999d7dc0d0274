package verify_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/host/record"
)

// wantDamage requires a finding of damage that mentions all of the words in its
// check, code or subject.
func wantDamage(t *testing.T, edit string, folder files, words ...string) {
	t.Helper()
	result, err := verify.NewVerifier().Verify(t.Context(), verify.Stored{FS: folder.fs()})
	if err != nil || !slices.ContainsFunc(result.Findings, func(f record.Finding) bool {
		return f.Damage && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(f.Check+" "+f.Code+" "+f.Subject, word) })
	}) {
		t.Errorf("%s: want damage with %q, got %v %+v", edit, words, err, result.Findings)
	}
}

func TestTheForgerLeftHonestMakesTheGenuineRun(t *testing.T) {
	f := newForger(t)
	for _, folder := range []files{must.Get(f.remake(lie{})), f.edit(func(*record.Run) {})} {
		checked := f.audit(folder.writeTo(t.TempDir()), audit.Options{Depth: audit.Replay, Pins: []string{storedLock}})
		if checked.Verdict != audit.Passed || checked.RunID != f.genuine.read().Meta.RunID {
			t.Errorf("%s is %s: %q", checked.RunID, checked.Verdict, checked.Reasons)
		}
	}
}

func TestAnyFileChangedLostOrLinkedIsNamed(t *testing.T) {
	f := newForger(t)
	for name, data := range f.genuine {
		flipped, lost := f.copy(), f.copy()
		flipped[name] = bytes.Clone(data)
		flipped[name][len(data)/2] ^= 1
		delete(lost, name)
		wantDamage(t, name+" lost", lost, "manifest", name)
		if name == record.ManifestFile {
			wantDamage(t, name+" flipped", flipped, "manifest")
		} else {
			wantDamage(t, name+" flipped", flipped, "manifest", name)
			flipped.relist()
			wantDamage(t, name+" flipped and listed", flipped)
			lost.relist()
			wantDamage(t, name+" lost and unlisted", lost)
		}

		dir, outside := f.genuine.writeTo(t.TempDir()), filepath.Join(t.TempDir(), "same")
		must.Do(os.Rename(filepath.Join(dir, name), outside))
		if os.Symlink(outside, filepath.Join(dir, name)) != nil {
			continue // Windows lets few users make one
		}
		if checked := f.audit(dir, audit.Options{}); checked.Verdict != audit.Damaged || checked.Findings[0].Subject != name {
			t.Errorf("%s as a link: %s %q", name, checked.Verdict, checked.Reasons)
		}
	}
	for _, name := range []string{"notes.txt", record.BlobPath(record.Sum([]byte("x"))), record.EvidencePath(record.Sum([]byte("x")))} {
		extra := f.copy()
		extra[name] = []byte("x")
		wantDamage(t, name+" added", extra, "extra_file", name)
		extra.relist()
		wantDamage(t, name+" added and listed", extra, "extra_file", name)
	}
}

func TestAnyEventDroppedMovedOrRepeatedIsCaught(t *testing.T) {
	f := newForger(t)
	edits := map[string]func([]record.Event, int) []record.Event{
		"dropped":  func(events []record.Event, i int) []record.Event { return slices.Delete(events, i, i+1) },
		"repeated": func(events []record.Event, i int) []record.Event { return slices.Insert(events, i, events[i]) },
		"moved": func(events []record.Event, i int) []record.Event {
			next := (i + 1) % len(events)
			events[i], events[next] = events[next], events[i]
			return events
		},
	}
	for i := range f.genuine.read().Trace.Events {
		for name, edit := range edits {
			for _, renumber := range []bool{false, true} {
				wantDamage(t, fmt.Sprintf("event %d %s, renumbered %t", i+1, name, renumber), f.edit(func(run *record.Run) {
					run.Trace.Events = edit(run.Trace.Events, i)
					for n := 0; renumber && n < len(run.Trace.Events); n++ {
						run.Trace.Events[n].Seq = n + 1
					}
				}))
			}
		}
	}
}

func TestEditedTextIsCaughtHoweverMuchIsRecomputed(t *testing.T) {
	f := newForger(t)
	cut := f.copy()
	cut[record.TraceFile] = cut[record.TraceFile][:len(cut[record.TraceFile])-20]
	cut.relist()
	wantDamage(t, "a trace cut mid-line", cut, "trace_topology", record.TraceFile)

	for name, edit := range map[string]struct{ file, old, with, check string }{
		"claim":  {record.TraceFile, `"statement":"Invoices are kept for seven`, `"statement":"Invoices are kept for three`, "support_spans"},
		"status": {record.TraceFile, `"status":"rejected"`, `"status":"validated"`, "claim_disposition"},
		"answer": {record.TraceFile, `"answer":"`, `"answer":"Not so: `, "finalisation"},
		"query":  {record.TraceFile, `\"query\":\"What`, `\"query\":\"When`, "content_hashes"},
		"result": {record.TraceFile, `19.90`, `99.90`, "content_hashes"},
		"seed":   {record.MetaFile, `"seed":7`, `"seed":8`, "trace_topology"},
		"plan":   {record.PlanFile, `"top_k":8`, `"top_k":1`, "plan_shape"},
		"spec":   {record.SpecFile, `What is kept`, `What is lost`, "trace_topology"},
		"report": {record.VerifyFile, `"severity":"blocking"`, `"severity":"warning"`, ""},
	} {
		edited := f.copy()
		edited.replace(edit.file, edit.old, edit.with)
		wantDamage(t, name, edited, "manifest", edit.file)
		edited.relist()
		if edit.file == record.VerifyFile {
			wantDamage(t, name+", listed", edited, "report_differs")
			continue
		}
		wantDamage(t, name+", listed", edited)
		wantDamage(t, name+", sealed again", reseal(edited.read(), blob.FromMap(f.blobs)), edit.check)
	}
}

// A replay compares only events, so the spec and the header are held here.
func TestVerifyCatchesASpecWithoutItsDefaults(t *testing.T) {
	f := newForger(t)
	for name, strip := range map[string]func(*record.Spec){
		"id":          func(spec *record.Spec) { spec.ID = "" },
		"constraints": func(spec *record.Spec) { spec.Constraints = nil },
	} {
		plain := must.Get(f.remake(lie{setup: func(s *rules.Setup) { s.Spec = must.Get(record.NewSpec(s.Spec.Description, nil)) }})).read()
		strip(&plain.Spec)
		wantDamage(t, "no "+name, reseal(plain, blob.FromMap(f.blobs)), "plan_shape", record.SpecFile)
	}
}

func TestVerifyCatchesEvidenceThatIsNotInTheCorpus(t *testing.T) {
	f := newForger(t)
	wantDamage(t, "other words", f.edit(func(run *record.Run) {
		for _, event := range run.Trace.Events {
			if evidence := event.Evidence; evidence != nil && evidence.DocID == "invoices.txt" {
				text := strings.Replace(run.Texts[evidence.SHA256], "seven", "three", 1)
				evidence.SHA256 = record.Sum([]byte(text))
				run.Texts[evidence.SHA256], *evidence = text, evidence.WithID()
			}
		}
	}), "provenance")
	wantDamage(t, "another document", f.edit(func(run *record.Run) {
		for _, event := range run.Trace.Events {
			if call := event.Call; call != nil && call.Function == "clerk.search" {
				call.Output = f.blobs.Payload([]byte(strings.Replace(call.Output.Text, "invoices.txt", "invented.txt", 1)))
			} else if evidence := event.Evidence; evidence != nil && evidence.DocID == "invoices.txt" {
				evidence.DocID = "invented.txt"
				*evidence = evidence.WithID()
			}
		}
	}), "provenance", "evidence_not_in_corpus")
}

func TestVerifyCatchesAStatusThatTheFindingsDoNotGive(t *testing.T) {
	f := newForger(t)
	for _, from := range []record.Status{record.Rejected, record.Proposed} {
		wantDamage(t, string(from), f.edit(func(run *record.Run) {
			for _, event := range run.Trace.Events {
				if disposition := event.Disposition; disposition != nil && disposition.Status == from {
					disposition.Status, disposition.Marks = record.Validated, nil
					ending := run.Trace.Events[len(run.Trace.Events)-1].Ending
					ending.Claims = append(ending.Claims, disposition.Claim)
				}
			}
		}), "claim_disposition")
	}
}

// saying returns the lie that a function gave other words.
func saying(function record.Ref, old, with string) lie {
	return lie{result: func(called record.Ref, result *abi.Result) {
		if called == function {
			result.Output = bytes.ReplaceAll(result.Output, []byte(old), []byte(with))
		}
	}}
}

// misreadCorpus uses an extractor that changes what a file says.
func (f *forger) misreadCorpus(setup *rules.Setup) {
	extractor := f.extractor(setup.Descriptor)
	honest := extractor.Call
	extractor.Call = func(ctx context.Context, request corpus.Request) (record.Call, abi.Result, error) {
		call, result, err := honest(ctx, request)
		result.Blobs = [][]byte{bytes.Replace(result.Blobs[0], []byte("dix"), []byte("six"), 1)}
		call.Created = []record.Digest{record.Sum(result.Blobs[0])}
		return call, result, err
	}
	f.pinCorpus(&setup.Descriptor, extractor)
}

func (f *forger) extractor(d record.Descriptor) *corpus.Extractor {
	return must.Get(f.runtime.Modules(f.t.Context(), d, rules.Materials{Blobs: blob.FromMap(f.blobs)})).Extractors()[0]
}

func (f *forger) pinCorpus(d *record.Descriptor, extractor *corpus.Extractor) {
	store := blob.NewStore(f.t.TempDir())
	defer store.Close()
	choose := func(_ context.Context, extension string) (*corpus.Extractor, error) {
		if !slices.Contains(extractor.Extensions, extension) {
			return nil, nil
		}
		return extractor, nil
	}
	snapshot := must.Get(corpus.Pin(f.t.Context(), corpus.Source{Path: storedDocs}, corpus.Options{Blobs: store, Extractors: choose}))
	for _, digest := range snapshot.Blobs() {
		f.blobs.Add(must.Get(blob.Reader(store).ReadBlob(digest)))
	}
	d.Corpus = snapshot.Digest()
}

func TestReplayCatchesWhatTheModulesDidNotGive(t *testing.T) {
	f := newForger(t)
	for name, forgery := range map[string]struct {
		lie
		reason, pointer string
	}{
		"a check's verdict": {saying("clerk.check", `"reject","code":"hearsay"`, `"pass"`), "the call of clerk.check", "/call/output/text"},
		"a tool's result":   {saying("clerk.fetch", "19.90", "99.90"), "the call of clerk.fetch", "/call/output/text"},
		"a clipped hit":     {saying("clerk.search", `[0,34]`, `[0,17]`), "the call of clerk.search", "/call/output/text"},
		"fuel":              {lie{result: func(_ record.Ref, result *abi.Result) { result.Fuel-- }}, "the call of clerk.search", "/call/fuel"},
		"an index":          {lie{index: func(p *record.IndexProvenance) { p.Shards[0].Size++ }}, "another index", "/shards/0/size"},
		"an extraction":     {lie{setup: f.misreadCorpus}, "contracts.note", ""},
	} {
		dir := must.Get(f.remake(forgery.lie)).writeTo(t.TempDir())
		if checked := f.audit(dir, audit.Options{Depth: audit.ReplayFrozen, Pins: []string{storedLock}}); checked.Verdict != audit.Passed {
			t.Errorf("%s is too crude a forgery: %q", name, checked.Reasons)
		}
		checked := f.audit(dir, audit.Options{Depth: audit.Replay})
		if checked.Verdict != audit.Differs || !strings.Contains(checked.Divergence.Reason, forgery.reason) || !strings.Contains(fmt.Sprint(checked.Divergence.Differences), forgery.pointer) {
			t.Errorf("%s: %s %q %+v", name, checked.Verdict, checked.Reasons, checked.Divergence)
		}
	}
}

func TestFrozenReplayCatchesAnInputThatTheRunDidNotGive(t *testing.T) {
	f := newForger(t)
	checked := f.audit(f.edit(func(run *record.Run) {
		for _, event := range run.Trace.Events {
			if call := event.Call; call != nil && call.Function == "clerk.reason" && len(call.Input.Holes) > 0 {
				input := must.Get(call.Input.Bytes(f.blobs, must.Get(rules.OpenMaterials(run.Meta.Descriptor, blob.FromMap(f.blobs))).Corpus))
				call.Input = f.blobs.Payload(bytes.Replace(input, []byte("What is kept"), []byte("What is lost"), 1))
				call.ID = call.ContentID(event.Step)
			}
		}
	}).writeTo(t.TempDir()), audit.Options{Depth: audit.ReplayFrozen})
	if checked.Verdict != audit.Differs {
		t.Errorf("%s: %q", checked.Verdict, checked.Reasons)
	}
}

func TestReplayCatchesABudgetThatWasNotSpent(t *testing.T) {
	f := newForger(t)
	for stop, want := range map[record.Stop]audit.Verdict{record.FuelSpent: audit.Differs, record.DiskSpent: audit.Differs, record.Cancelled: audit.Passed} {
		checked := f.audit(f.edit(func(run *record.Run) {
			// It loses its last step, and with that its answer.
			kept := len(run.Trace.Events) - 3
			run.Trace.Events = append(run.Trace.Events[:kept], record.Event{Seq: kept + 1, Type: record.RunEnded, Ending: &record.Ending{Outcome: record.Interrupted, Stop: stop}})
		}).writeTo(t.TempDir()), audit.Options{Depth: audit.ReplayFrozen})
		if checked.Verdict != want {
			t.Errorf("%s: %s %q", stop, checked.Verdict, checked.Reasons)
		}
	}
}

func TestAPinCatchesWhatWasNotApproved(t *testing.T) {
	f := newForger(t)
	calls := slices.Collect(f.genuine.read().Trace.Calls())
	checkFuel := calls[len(calls)-1].Fuel
	for name, forgery := range map[string]struct {
		change func(d *record.Descriptor, clerk *record.Plugin)
		reason string
	}{
		"a swapped module": {func(_ *record.Descriptor, clerk *record.Plugin) {
			clerk.Module = f.blobs.Add(must.Get(wasm.WithCustomSection(f.blobs[clerk.Module], "other", nil)))
		}, `plugin "clerk": module is`},
		"a dropped check": {func(d *record.Descriptor, _ *record.Plugin) { d.Workflow.Checks = nil }, "workflow: checks is none"},
		"a starved check": {func(d *record.Descriptor, clerk *record.Plugin) {
			clerk.Limits.Fuel, clerk.Limits.FuelPerByte = checkFuel-1, 0
			f.pinCorpus(d, f.extractor(*d))
		}, "limits: fuel is"},
		"a wider grant": {func(_ *record.Descriptor, clerk *record.Plugin) { clerk.Grants.Wait = true }, "grants: wait is true"},
		"other config": {func(_ *record.Descriptor, clerk *record.Plugin) {
			clerk.Config = f.blobs.Add([]byte(`{"shelf":"low"}`))
		}, `plugin "clerk": config is`},
		"calls relabelled as injected": {func(d *record.Descriptor, clerk *record.Plugin) {
			outside := *clerk
			outside.Name, outside.Kind, outside.Module = "clerk2", record.PluginInjected, ""
			d.Plugins, d.Workflow.Checks = slices.Insert(d.Plugins, 1, outside), []record.Ref{"clerk2.check"}
		}, `plugin "clerk2" takes part`},
	} {
		dir := must.Get(f.remake(lie{setup: func(s *rules.Setup) { forgery.change(&s.Descriptor, &s.Descriptor.Plugins[0]) }})).writeTo(t.TempDir())
		if checked := f.audit(dir, audit.Options{Depth: audit.Replay}); checked.Verdict != audit.Passed {
			t.Errorf("%s is too crude a forgery: %q", name, checked.Reasons)
		}
		checked := f.audit(dir, audit.Options{Pins: []string{storedLock}})
		if checked.Verdict != audit.NotAsPinned || !strings.Contains(strings.Join(checked.Reasons, "\n"), forgery.reason) {
			t.Errorf("%s: %s %q", name, checked.Verdict, checked.Reasons)
		}
	}
}
