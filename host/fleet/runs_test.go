package fleet_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/fleet"
	"github.com/spanseal/spanseal/host/internal/remote"
	"github.com/spanseal/spanseal/host/record"
)

func TestAWorkerWithNoProjectMakesAndReplaysTheRunsOfALocalHost(t *testing.T) {
	y, ctx := newYard(t, &server.Options{}), t.Context()
	worker, submitter, local := newMachine(t, "{}"), newMachine(t, clerkProject), newMachine(t, clerkProject)
	stop, client := y.work(workerOn(t, fleet.Allowance{}, worker.Host)), y.client()
	large := bytes.Repeat([]byte("more than a message holds "), 100_000)
	jobs := map[string]func(*host.Runner) (*host.Result, error){
		"ask": func(r *host.Runner) (*host.Result, error) {
			return r.Run(ctx, question(t, "How long are invoices kept?"))
		},
		"seeded": func(r *host.Runner) (*host.Result, error) { return r.WithSeed(1<<63+1).Run(ctx, question(t, "Why?")) },
		"search": func(r *host.Runner) (*host.Result, error) { return r.Search(ctx, "invoices", 1) },
		"large": func(r *host.Runner) (*host.Result, error) {
			return r.Call(ctx, host.Call{Plugin: "echo", Function: "run", Input: large})
		},
		"failed": func(r *host.Runner) (*host.Result, error) {
			return r.Call(ctx, host.Call{Plugin: "echo", Function: "run", Input: []byte("hello"), Fuel: 1})
		},
	}
	far, near := submitter.runner(t, fleet.Delegate(client)), local.runner(t, nil)
	var kept []string
	for name, job := range jobs {
		got, want := must(job(far))(t), must(job(near))(t)
		manifest := must(os.ReadFile(filepath.Join(got.RunDir, record.ManifestFile)))(t)
		if got.RunID != want.RunID || !bytes.Equal(manifest, must(os.ReadFile(filepath.Join(want.RunDir, record.ManifestFile)))(t)) {
			t.Errorf("%s: the worker's run %s is not the local %s", name, got.RunID, want.RunID)
		}
		for _, entry := range must(os.ReadDir(filepath.Join(got.RunDir, record.BlobDir)))(t) {
			kept = append(kept, entry.Name())
		}
	}
	if len(worker.runs()) > 0 {
		t.Error("the worker keeps runs that had no effects")
	}

	// So no index, no machine code and no large message is left there.
	for _, object := range must(must(y.jetStream().ObjectStore(ctx, "SPANSEAL_BLOBS"))(t).List(ctx))(t) {
		if !slices.Contains(kept, object.Name) {
			t.Errorf("the server holds %s, which is no blob of a run", object.Name)
		}
	}
	before := y.state("OBJ_SPANSEAL_BLOBS").LastSeq
	must(jobs["ask"](submitter.runner(t, fleet.Delegate(y.client()))))(t)
	if after := y.state("OBJ_SPANSEAL_BLOBS").LastSeq; after != before {
		t.Errorf("a second submitter sent %d more messages of blobs", after-before)
	}
	if tally := stop(); tally != (fleet.Tally{Done: len(jobs) + 1}) {
		t.Errorf("the worker counts %+v", tally)
	}

	stop = y.work(plainWorker(t))
	for _, checked := range must(audit.Runs(ctx, local.Host, []string{filepath.Join(submitter.dir, "artifacts")}, audit.Options{Depth: audit.Replay, Workers: client}))(t) {
		if checked.Verdict != audit.Passed || checked.Depth != audit.Replay {
			t.Errorf("%s: %s %q", checked.RunID, checked.Verdict, checked.Reasons)
		}
	}
	if tally := stop(); tally != (fleet.Tally{Done: len(jobs)}) {
		t.Errorf("the worker that replayed counts %+v", tally)
	}
}

func TestWhatArrivesIsChecked(t *testing.T) {
	ctx, work, submitter := t.Context(), plainWorker(t), newMachine(t, clerkProject)
	ask := func(text string, delegate remote.Delegate) error {
		_, err := submitter.runner(t, delegate).Run(ctx, question(t, text))
		return err
	}
	wantError(t, ask("First?", func(ctx context.Context, job remote.Job) ([]byte, error) {
		job.Open = func(context.Context, record.Digest) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader("other")), nil
		}
		return work(ctx, job)
	}), "does not match its digest")

	var reply []byte
	must(0, ask("First?", func(ctx context.Context, job remote.Job) (_ []byte, err error) {
		reply, err = work(ctx, job)
		return reply, err
	}))(t)
	replying := func(reply []byte) remote.Delegate {
		return func(context.Context, remote.Job) ([]byte, error) { return reply, nil }
	}
	wantError(t, ask("Second?", replying(reply)), "not this job's run")
	wantError(t, ask("First?", replying(reply[:len(reply)/2])), "not this job's run")
	wantError(t, ask("First?", replying(bytes.ReplaceAll(reply, []byte(`"texts":["Invoices`), []byte(`"texts":["Receipts`)))), "fails its own verification")
	if runs := submitter.runs(); len(runs) != 1 {
		t.Errorf("%d runs were sealed, want the true one alone", len(runs))
	}
}

func TestAReplayOnAnotherWorkerExposesOneThatLies(t *testing.T) {
	ctx, work, submitter := t.Context(), plainWorker(t), newMachine(t, clerkProject)
	id, fuel := regexp.MustCompile(`run_v1_[0-9a-f]{64}`), regexp.MustCompile(`("fuel":\d+)(,"function")`)
	var claimed string
	runner := submitter.runner(t, func(ctx context.Context, job remote.Job) ([]byte, error) {
		reply, err := work(ctx, job)
		return id.ReplaceAll(fuel.ReplaceAll(reply, []byte("${1}0$2")), []byte(claimed)), err
	})
	call := host.Call{Plugin: "echo", Function: "run", Input: []byte("hello")}
	_, err := runner.Call(ctx, call)
	wantError(t, err, "not this job's run")
	claimed = id.FindString(err.Error())
	forged := must(runner.Call(ctx, call))(t)

	checked := must(audit.Runs(ctx, submitter.Host, []string{forged.RunDir}, audit.Options{Depth: audit.Replay, Workers: work}))(t)[0]
	if checked.Verdict != audit.Differs || len(checked.Divergence.Differences) == 0 {
		t.Errorf("the verdict is %s: %q", checked.Verdict, checked.Reasons)
	}
}

func TestAWorkerRefusesMoreThanItAllows(t *testing.T) {
	// The echo module sends no request, whatever it is granted.
	const api = "http: [{host: a.example}]"
	const keyed = api + ", secrets: [{name: key, host: a.example}]"
	for _, c := range []struct {
		asked, own string
		flags      fleet.Allowance
		refusal    string
	}{
		{asked: "limits: {fuel: 1e6}"},
		{asked: "grants: {" + api + "}", refusal: "GET requests to a.example port 443"},
		{asked: "grants: {" + api + "}", own: "grants: {http: [{host: '*.example'}]}"},
		{asked: "grants: {" + api + "}", flags: fleet.Allowance{Hosts: []string{"a.example"}}},
		{asked: "grants: {http: [{host: a.example, methods: [POST]}]}", own: "grants: {" + api + "}", refusal: "POST requests"},
		{asked: "grants: {http: [{host: a.example, addresses: [10.0.0.0/8]}]}", own: "grants: {" + api + "}", refusal: "address 10.0.0.0/8"},
		{asked: "grants: {" + api + ", secrets: [{name: key, host: a.example}]}", own: "grants: {" + api + "}", refusal: "secret key"},
		{
			asked: "grants: {" + api + ", secrets: [{name: key, host: a.example}]}", refusal: "secret key to be sent to a.example",
			flags: fleet.Allowance{Hosts: []string{"a.example", "b.example"}, Secrets: []string{"key@b.example"}},
		},
		{
			asked: "grants: {http: [{host: a.example, ports: [443], methods: [POST]}], secrets: [{name: model_key, host: a.example}], wait: true}",
			flags: fleet.Allowance{ModelURL: "https://a.example/v1"}, refusal: "POST requests",
		},
		{asked: "grants: {" + keyed + "}", own: "grants: {" + keyed + "}", refusal: "does not pin its module"},
		{asked: "grants: {" + keyed + "}", flags: fleet.Allowance{Hosts: []string{"a.example"}, Secrets: []string{"key@a.example"}}},
		{
			asked: "grants: {http: [{host: a.example, ports: [8443]}], secrets: [{name: key, host: a.example}]}",
			flags: fleet.Allowance{Hosts: []string{"a.example:8443"}, Secrets: []string{"key@a.example:8443"}},
		},
		{
			asked: "grants: {http: [{host: a.example, ports: [8443, 9000]}], secrets: [{name: key, host: a.example}]}", refusal: "secret key to be sent",
			flags: fleet.Allowance{Hosts: []string{"a.example:8443", "a.example:9000"}, Secrets: []string{"key@a.example:8443"}},
		},
		{asked: "grants: {clock: true}", refusal: "read the real time"},
		{asked: "grants: {wait: true}", flags: fleet.Allowance{Clock: true}, refusal: "wait in real time"},
		{asked: "grants: {wait: true, clock: true}", own: "grants: {wait: true}", flags: fleet.Allowance{Clock: true}},
		{asked: "limits: {fuel: 1e12}", refusal: "fuel limit of 1000000000000"},
		{asked: "limits: {fuel: 1e12}", flags: fleet.Allowance{Fuel: 1e12}},
		{asked: "limits: {reply: 1GiB}", refusal: "reply limit"},
		{asked: "limits: {reply: 1GiB}", own: "limits: {reply: 1GiB}"},
		{own: "limits: {memory: 64MiB}", refusal: "memory limit"},
	} {
		project := "plugins: {echo: {path: echo.wasm, %s}}"
		work := workerOn(t, c.flags, newMachine(t, fmt.Sprintf(project, c.own)).Host)
		_, err := newMachine(t, fmt.Sprintf(project, c.asked)).runner(t, func(ctx context.Context, job remote.Job) ([]byte, error) {
			job.Begin = func(context.Context) error { return nil }
			return work(ctx, job)
		}).Call(t.Context(), host.Call{Plugin: "echo", Function: "run"})
		if errors.Is(err, fleet.ErrRefused) != (c.refusal != "") || (err != nil && (c.refusal == "" || !strings.Contains(err.Error(), c.refusal))) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestOnlyTheFirstPartyModuleGetsTheModelsKey(t *testing.T) {
	const endpoint = "http://127.0.0.1:1/v1"
	work, admitted := workerOn(t, fleet.Allowance{ModelURL: endpoint}, newMachine(t, "{}").Host), errors.New("admitted")
	delegate := func(ctx context.Context, job remote.Job) ([]byte, error) {
		job.Begin = func(context.Context) error { return admitted }
		return work(ctx, job)
	}
	_, err := newMachine(t, "{}").Ask(t.Context(), "Why?", host.RunOptions{Model: host.Model{Name: "m", URL: endpoint}, Workers: remote.Delegate(delegate)})
	if !errors.Is(err, admitted) {
		t.Errorf("the first-party module: %v", err)
	}
	impostor := newMachine(t, "plugins: {llm: {path: http.wasm, grants: {http: [{host: 127.0.0.1, ports: [1], methods: [POST]}], secrets: [{name: model_key, host: 127.0.0.1}]}}}")
	_, err = impostor.runner(t, delegate).Call(t.Context(), host.Call{Plugin: "llm", Function: "run"})
	wantError(t, err, "refused", "does not allow")
}

func TestAWorkerHoldsJobsToItsBudgetAndItsLock(t *testing.T) {
	submitter := newMachine(t, clerkProject)
	runner := must(submitter.Runner(t.Context(), host.RunOptions{Budget: host.Budget{Disk: 1 << 40}, Workers: plainWorker(t)}))(t)
	_, err := runner.Call(t.Context(), host.Call{Plugin: "echo", Function: "run"})
	wantError(t, err, "refused", "Allowance.Disk")

	worker := newMachine(t, "plugins: {echo: {path: http.wasm}}")
	must(worker.Lock(t.Context()))(t)
	worker = openMachine(t, worker.dir)
	_, err = submitter.runner(t, workerOn(t, fleet.Allowance{}, worker.Host)).Call(t.Context(), host.Call{Plugin: "echo", Function: "run"})
	wantError(t, err, "refused", "differs from its pin")
}

func TestAWorkerKeepsToAJobsBudgetOfTime(t *testing.T) {
	options := host.RunOptions{Budget: host.Budget{Time: time.Nanosecond}, Workers: plainWorker(t)}
	result := must(must(newMachine(t, clerkProject).Runner(t.Context(), options))(t).Call(t.Context(), host.Call{Plugin: "echo", Function: "run"}))(t)
	if result.Outcome != record.Interrupted {
		t.Errorf("the outcome is %s", result.Outcome)
	}
}

func TestGoCodeCannotBeSent(t *testing.T) {
	submitter := newMachine(t, "{}", host.Injected{
		Description: abi.Description{Name: "own", Version: "1.0.0", Functions: []abi.Function{{Name: "run", Kind: abi.KindTool}}},
		Handlers:    map[string]host.Handler{"run": func(_ context.Context, input []byte) ([]byte, error) { return input, nil }},
	})
	_, err := submitter.runner(t, plainWorker(t)).Call(t.Context(), host.Call{Plugin: "own", Function: "run", Input: []byte("{}")})
	wantError(t, err, "only modules can be sent")
}

func TestAWorkerUsesItsOwnSecretAndKeepsTheRunThatDid(t *testing.T) {
	y, keys := newYard(t, &server.Options{}), make(chan string, 2)
	mock := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { keys <- r.Header.Get("Key") }))
	defer mock.Close()
	project := fmt.Sprintf("plugins: {http: {path: http.wasm, grants: {http: [{host: 127.0.0.1, ports: [%s]}], secrets: [{name: key, host: 127.0.0.1, file: key}]}}}",
		must(url.Parse(mock.URL))(t).Port())
	submitter := newMachine(t, project)
	runner := submitter.runner(t, fleet.Delegate(y.client()))
	call := host.Call{Plugin: "http", Function: "run", Input: fmt.Appendf(nil, `{"url": %q, "headers": {"Key": "{{secret:key}}"}}`, mock.URL)}

	stop := y.work(plainWorker(t))
	_, err := runner.Call(t.Context(), call)
	wantError(t, err, "refused", "requests to 127.0.0.1", "plugins.http.grants")
	if tally := stop(); tally != (fleet.Tally{Refused: 1}) || len(keys) > 0 {
		t.Fatalf("the worker counts %+v, and sent %d requests", tally, len(keys))
	}

	worker := newMachine(t, project)
	must(worker.Lock(t.Context()))(t)
	worker = openMachine(t, worker.dir)
	y.work(workerOn(t, fleet.Allowance{}, worker.Host))
	result := must(runner.Call(t.Context(), call))(t)
	if !result.Call.OK || len(keys) != 1 || <-keys != string(must(os.ReadFile(filepath.Join(worker.dir, "key")))(t)) {
		t.Errorf("the mock did not get the worker's key once: %+v", result.Call)
	}
	if runs := worker.runs(); len(runs) != 1 || runs[0].Name() != result.RunID {
		t.Errorf("the worker keeps %v, want %s", runs, result.RunID)
	}

	// Both announce the run before its request, and log it as one asking.
	logged := func(h *host.Host) (events, asking string) {
		for entry, err := range h.Log().Entries(host.LogQuery{}) {
			events, asking = events+string(must(entry, err)(t).Event)+" ", entry.Asking
		}
		return events, asking
	}
	here, ours := logged(submitter.Host)
	there, theirs := logged(worker.Host)
	if here != "failed started asked " || there != "locked started asked " || ours != theirs {
		t.Errorf("the submitter logged %q as %s, and the worker %q as %s", here, ours, there, theirs)
	}
}

// FuzzReply gives a submitter anything in place of a run.
func FuzzReply(f *testing.F) {
	submitter, work, spec := newMachine(f, clerkProject), plainWorker(f), question(f, "How long are invoices kept?")
	must(submitter.runner(f, func(ctx context.Context, job remote.Job) ([]byte, error) {
		reply, err := work(ctx, job)
		f.Add(reply)
		return reply, err
	}).Run(f.Context(), spec))(f)
	f.Add([]byte(`{"trace": {"Events": [{"evidence": {}}, {"call": {}}]}}`))
	f.Fuzz(func(t *testing.T, reply []byte) {
		result, err := submitter.runner(t, func(context.Context, remote.Job) ([]byte, error) { return reply, nil }).Run(t.Context(), spec)
		if err == nil && must(audit.Runs(t.Context(), submitter.Host, []string{result.RunDir}, audit.Options{}))(t)[0].Verdict != audit.Passed {
			t.Error("a run was sealed that does not verify")
		}
	})
}
