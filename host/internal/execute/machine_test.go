package execute

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// bench has a runtime, and a run of the tool steps a and b, which need nothing
// and so share a wave, then c, which needs a, and then a reasoner.
type bench struct {
	*Runtime
	ready Ready
	calls atomic.Int64
}

func newBench(t *testing.T, tool plugin.Handler) *bench {
	b := new(bench)
	var err error
	b.Runtime, err = NewRuntime(Options{ArtifactsDir: t.TempDir(), CacheDir: t.TempDir()})
	must.OK(t, err)
	t.Cleanup(func() { must.OK(t, b.Close()) })
	code, err := plugin.Outside(record.PluginInjected,
		abi.Description{Name: "go", Version: "1", Functions: []abi.Function{{Name: "tool", Kind: abi.KindTool}, {Name: "reason", Kind: abi.KindReasoner}}},
		nil, map[string]plugin.Handler{
			"reason": func(context.Context, []byte) ([]byte, error) { return []byte("{}"), nil },
			"tool": func(ctx context.Context, input []byte) ([]byte, error) {
				b.calls.Add(1)
				return tool(ctx, input)
			},
		})
	must.OK(t, err)
	plugins := plugin.Set{"go": code}
	must.OK(t, plugins.Store(b.Store.Blobs()))
	setup := rules.Setup{Format: rules.Latest, Preset: "test", Descriptor: record.Descriptor{
		Kind: record.RuntimeKind, Mode: record.ModeAsk, Profile: sandbox.Profile, Plugins: plugins.Records(),
		Workflow: record.Workflow{Reasoner: "go.reason", Rounds: 1, Steps: []record.ToolStep{
			{Name: "a", Tool: "go.tool", Input: abi.JSON(`"a"`)},
			{Name: "b", Tool: "go.tool", Input: abi.JSON(`"b"`)},
			{Name: "c", Tool: "go.tool", Input: abi.JSON(`"after ${steps.a.output}"`)},
		}},
	}}
	setup.Spec, err = record.NewSpec("Why?", nil)
	must.OK(t, err)
	b.ready, err = readyFrom(setup, b.Store.Blobs())
	must.OK(t, err)
	b.ready.World = WorldOf(plugins, nil)
	return b
}

func length(_ context.Context, input []byte) ([]byte, error) { return fmt.Append(nil, len(input)), nil }

// story gives the input of each tool call, and then how the run ended.
func story(run *record.Run) string {
	var parts []string
	for _, event := range run.Trace.Events {
		if event.Call != nil && event.Call.Function == "go.tool" {
			parts = append(parts, string(event.Type)+" "+event.Call.Input.Text)
		}
	}
	ending := run.Trace.Ending()
	return strings.TrimSpace(fmt.Sprint(strings.Join(parts, ", "), ": ", ending.Outcome, " ", ending.Stop))
}

func (b *bench) wantReplay(t *testing.T, sealed Sealed) {
	t.Helper()
	before := b.calls.Load()
	divergence, err := b.Replay(t.Context(), sealed.Run, sealed.Materials, false)
	if err != nil || divergence != nil || b.calls.Load() != before {
		t.Errorf("the replay made %d calls outside, and gave %+v, %v", b.calls.Load()-before, divergence, err)
	}
}

func TestAWaveIsRecordedInThePlansOrderWhicheverCallEndsFirst(t *testing.T) {
	var ids []string
	for _, last := range []string{`"a"`, `"b"`} {
		other := make(chan struct{})
		b := newBench(t, func(ctx context.Context, input []byte) ([]byte, error) {
			if string(input) == last {
				<-other
			} else if len(input) == len(last) {
				defer close(other)
			}
			return length(ctx, input)
		})
		sealed, err := b.Perform(t.Context(), b.ready)
		must.OK(t, err)
		if got := story(sealed.Run); got != `call_made "a", call_made "b", call_made "after 3": insufficient` {
			t.Error(got)
		}
		b.wantReplay(t, sealed)
		ids = append(ids, sealed.Run.Meta.RunID)
	}
	if ids[0] != ids[1] {
		t.Errorf("the runs are %q", ids)
	}
}

func TestARunThatStopsEarlyIsSealedAndReplaysThatFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for want, c := range map[string]struct {
		ctx  context.Context
		disk uint64
		tool plugin.Handler
	}{
		`call_made "a", call_made "b": failed`:                  {t.Context(), 0, func(context.Context, []byte) ([]byte, error) { return nil, errors.New("no") }},
		`call_made "a", call_made "b": interrupted disk_budget`: {t.Context(), 1, length},
		`call_made "a", call_made "b", call_abandoned "after 3": interrupted cancelled`: {ctx, 0, func(ctx context.Context, input []byte) ([]byte, error) {
			if strings.Contains(string(input), "after") {
				cancel()
				return nil, ctx.Err()
			}
			return length(ctx, input)
		}},
	} {
		b := newBench(t, c.tool)
		b.ready.Descriptor.Budget.Disk = c.disk
		sealed, err := b.Perform(c.ctx, b.ready)
		must.OK(t, err)
		if got := story(sealed.Run); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		b.wantReplay(t, sealed)
	}
}

func TestARecoveryGoesAsFarAsTheJournalAndNeverToAnAnswer(t *testing.T) {
	for _, format := range []rules.Format{1, rules.Latest} {
		for steps, want := range map[int]string{
			2: `call_made "a", call_made "b", call_abandoned "after 3": interrupted crashed`,
			5: `call_made "a", call_made "b", call_made "after 3": interrupted crashed`,
		} {
			b := newBench(t, length)
			b.ready.Format = format
			run, err := b.Start(t.Context(), b.ready)
			must.OK(t, err)
			for range steps {
				must.OK(t, run.Step(t.Context()))
			}
			must.OK(t, run.Journal.Close()) // as when its process dies
			before := b.calls.Load()
			var sealed Sealed
			must.OK(t, b.Store.Recover(func(entries [][]byte) (err error) {
				sealed, err = b.Recover(t.Context(), entries)
				return err
			}))
			if got := story(sealed.Run); got != want || b.calls.Load() != before || sealed.Run.Meta.Format != int(format) {
				t.Errorf("in format %d, after %d steps: %s", sealed.Run.Meta.Format, steps, got)
			}
			b.wantReplay(t, sealed)
		}
	}
}

func TestAReplayNamesTheFirstEventThatDiffers(t *testing.T) {
	b := newBench(t, length)
	sealed, err := b.Perform(t.Context(), b.ready)
	must.OK(t, err)
	events := sealed.Run.Trace.Events
	at := slices.IndexFunc(events, func(event record.Event) bool { return event.Evidence != nil })
	events[at].Evidence.Title = "forged"
	divergence, err := b.Replay(t.Context(), sealed.Run, sealed.Materials, true)
	must.OK(t, err)
	if divergence == nil || divergence.Event != at+1 || divergence.Differences[0].Pointer != "/evidence/title" {
		t.Errorf("the divergence is %+v", divergence)
	}
}

func TestAnOutputThatFormat1RefusedStaysRefusedThere(t *testing.T) {
	for format, want := range map[rules.Format]record.Outcome{1: record.Failed, 2: record.Insufficient} {
		b := newBench(t, length)
		b.ready.Format = format
		b.ready.World.Handlers["go.reason"] = func(context.Context, []byte) ([]byte, error) { return []byte(`{"closest":[]}`), nil }
		sealed, err := b.Perform(t.Context(), b.ready)
		must.OK(t, err)
		if sealed.Run.Meta.Outcome != want {
			t.Errorf("format %d: %s", format, story(sealed.Run))
		}
		b.wantReplay(t, sealed)
	}
}
