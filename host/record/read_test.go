package record_test

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spanseal/spanseal/host/record"
)

// longRun has many blocks of lines, a line longer than a block, and many texts.
func longRun(t *testing.T) (*record.Run, fstest.MapFS) {
	spec, err := record.NewSpec("why?", nil)
	if err != nil {
		t.Fatal(err)
	}
	var trace record.Trace
	texts := map[record.Digest]string{}
	for i := range 5000 {
		text := fmt.Sprint(i % 500)
		digest := record.Sum([]byte(text))
		texts[digest] = text
		trace.Events = append(trace.Events, record.Event{Seq: i + 1, Step: strings.Repeat("s", i%300), Evidence: &record.Evidence{SHA256: digest}})
	}
	trace.Events[2000].Step = strings.Repeat("s", 1<<20)
	run, folder := record.NewRun(spec, record.Plan{}, trace, texts, record.Meta{}), fstest.MapFS{}
	for path, data := range filesOf(t, run) {
		folder[path] = &fstest.MapFile{Data: data}
	}
	return run, folder
}

func TestALongRunIsReadAsItWasWritten(t *testing.T) {
	want, folder := longRun(t)
	got, err := record.ReadRun(folder)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got.Trace, want.Trace) || !reflect.DeepEqual(filesOf(t, got), filesOf(t, want)) || got.DeriveMeta().RunID != want.Meta.RunID {
		t.Error("the run has changed")
	}
}

func TestTheFirstBadLineOfALongTraceIsNamed(t *testing.T) {
	_, folder := longRun(t)
	whole := folder[record.TraceFile].Data
	from := func(seq int, old, changed string) []byte {
		at := bytes.Index(whole, fmt.Appendf(nil, `"seq":%d,`, seq))
		return append(whole[:at:at], bytes.ReplaceAll(whole[at:], []byte(old), []byte(changed))...)
	}
	for want, text := range map[string][]byte{
		"line 2: it is not in canonical form":    from(1, `"type":`, `"type": `),
		"line 3001: it is not in canonical form": from(3000, "}\n", "} \n"),
		"line 5001: it is cut short":             whole[:len(whole)-1],
		"line 5002: ":                            append(bytes.Clone(whole), '\n'),
		"it is empty":                            nil,
	} {
		folder[record.TraceFile].Data = text
		if _, err := record.ReadRun(folder); err == nil || !strings.HasPrefix(err.Error(), "trace.jsonl: "+want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func filesOf(t *testing.T, run *record.Run) map[string][]byte {
	files, err := run.Files()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestARunThatCouldNotBeReadIsNotWritten(t *testing.T) {
	run, _ := longRun(t)
	text := strings.Repeat("x", 1<<20)
	for i := range record.MaxRunBytes>>20 - 1 {
		run.Texts[record.Digest(fmt.Sprint(i))] = text
	}
	if _, err := run.Files(); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("got %v", err)
	}
}
