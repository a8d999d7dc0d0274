package audit

import (
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/sheet"
)

// Entries yields the entries that a query selects, oldest first, from an artifacts
// folder or from the export of a period.
func Entries(name string, query host.LogQuery) iter.Seq2[host.LogEntry, error] {
	return func(yield func(host.LogEntry, error) bool) {
		locator := locate.New("")
		defer locator.Close()
		shelf, err := locator.Shelf(name)
		if err != nil {
			yield(host.LogEntry{}, err)
			return
		}
		shelf.Entries(query)(yield)
	}
}

// WriteCSV writes entries as CSV that a spreadsheet opens as text.
func WriteCSV(w io.Writer, entries iter.Seq2[host.LogEntry, error]) error {
	rows, err := sheet.New(w, "index", "time", "caller", "event", "run_id", "outcome", "corpus", "preset", "subject", "labels", "traceparent", "imported")
	if err != nil {
		return err
	}
	for e, err := range entries {
		if err != nil {
			return err
		}
		var labels []string
		for _, name := range slices.Sorted(maps.Keys(e.Labels)) {
			labels = append(labels, name+"="+e.Labels[name])
		}
		err = rows.Row(strconv.FormatInt(e.Index, 10), e.Time.Format(time.RFC3339Nano), e.Caller, string(e.Event), e.RunID,
			string(e.Outcome), e.Corpus, e.Preset, e.Subject, strings.Join(labels, "\n"), e.Traceparent, strconv.FormatBool(e.Imported))
		if err != nil {
			return err
		}
	}
	return rows.Close()
}
