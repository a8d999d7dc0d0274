package audit

import (
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// checkErasure finds the withdrawal that took a run's corpus. No manifest or
// signature covers the file in which a run claims one, so without the log's word
// anyone could drop a corpus that contradicts the run.
func checkErasure(audit *Result, shelf *locate.Shelf, l *auditedLog, review *host.Review) {
	corpus := review.Run.Meta.Descriptor.Corpus
	if !review.Erased() {
		// An export claims nothing, but that of a period may have the entry.
		if review.Withheld() && l != nil && l.account != nil {
			audit.Withdrawal = l.withdrawals[corpus]
		}
		return
	}
	erasure, err := store.ReadErasure(review.Files)
	var entry log.Entry
	if err == nil && erasure != nil {
		entry, err = entryAt(shelf, erasure.Entry)
	}
	switch {
	case err != nil:
		audit.rule(CouldNotCheck, fmt.Sprintf("only its log can confirm %s: %v", record.ErasureFile, err))
	case entry.Event != log.Withdrawn || !slices.Contains(entry.Corpora, corpus):
		audit.rule(NotLogged, fmt.Sprintf("its corpus is gone, and the entry that %s names is no withdrawal from that corpus", record.ErasureFile))
	case l != nil && !l.vouches(entry.Index):
		audit.rule(NotLogged, fmt.Sprintf("its corpus is gone, and no signed checkpoint has the withdrawal (entry %d); %s", entry.Index, confirmRemoval))
	default:
		audit.Withdrawal = &entry.Index
	}
}

// entryAt returns the zero entry if the log has none with that index.
func entryAt(shelf *locate.Shelf, index int64) (log.Entry, error) {
	for entry, err := range shelf.Entries(log.Query{From: index}) {
		if err != nil || entry.Index == index {
			return entry, err
		}
		break
	}
	return log.Entry{}, nil
}
