package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// LogResult is what is known of the log that came with runs.
type LogResult struct {
	// Location is the artifacts folder or the export.
	Location string  `json:"location"`
	Verdict  Verdict `json:"verdict"`
	// Reasons explain any verdict but Passed.
	Reasons []string `json:"reasons,omitempty"`

	// Whole means that all of it was named, and not just some runs in it.
	Whole bool `json:"whole"`
	// Origin names the log, and Size is the number of all its entries.
	Origin string `json:"origin,omitzero"`
	Size   int64  `json:"size"`
	// Since and Until bound the period of an export.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// First is the index at which that period begins.
	First int64 `json:"first"`
	Counts
	// Absent names the runs that were asked for and are not there, and Unfinished
	// counts the askings that reached outside and have no run.
	Absent     []string `json:"absent"`
	Unfinished int      `json:"unfinished"`
	// Unlogged names the runs of a folder that no entry does.
	Unlogged []string `json:"unlogged"`
	// Varied lists the runs of each question that was asked again, unchanged, and
	// gave another run. Whoever quotes one of them has chosen it.
	Varied [][]string `json:"varied"`

	// Signer is a trusted key that signed the first Signed entries.
	Signer string `json:"signer,omitzero"`
	Signed int64  `json:"signed"`
	// Continues are the auditor's checkpoints, the last of which fixes the first
	// Fixed entries.
	Continues []string `json:"continues"`
	Fixed     int64    `json:"fixed"`
	// Stamps are the time stamps that trusted authorities gave.
	Stamps []Stamp `json:"time_stamps"`
}

// Stamp is an authority's word that the first Size entries existed at a time.
type Stamp struct {
	Size      int64     `json:"size"`
	Time      time.Time `json:"time"`
	Authority string    `json:"authority"`
}

func (r *LogResult) rule(verdict Verdict, err error) {
	if !r.Verdict.Failed() {
		r.Verdict = verdict
	}
	r.Reasons = append(r.Reasons, withHint(err))
}

// verdictOn returns what an error about a log says of it.
func verdictOn(err error) Verdict {
	switch {
	case errors.Is(err, log.ErrDamaged):
		return Damaged
	case errors.Is(err, log.ErrRewritten):
		return Rewritten
	case errors.Is(err, sign.ErrUnknownSigner):
		return UnknownSigner
	case errors.Is(err, sign.ErrBadSignature):
		return BadSignature
	}
	return CouldNotCheck
}

// auditedLog is the log of one shelf.
type auditedLog struct {
	LogResult
	// account and checked are nil if the log cannot be read.
	*account
	checked *log.Checked
	shelf   *locate.Shelf
	// mu guards Unlogged, since runs are checked on all cores.
	mu sync.Mutex
	// binding means that the auditor was promised, or has asked for, all its runs.
	// Otherwise it is the operator's own folder, from which runs may be deleted.
	binding bool
	// keyed means that the auditor takes only the word of a trusted key.
	keyed bool
}

// confirmRemoval says what to do about an entry that lacks that word.
const confirmRemoval = "the key's owner confirms it with `spanseal checkpoint`"

// vouches reports whether an entry may excuse a loss. Anyone who can delete a file
// can also add a line to the log.
func (l *auditedLog) vouches(index int64) bool { return !l.keyed || index < l.Signed }

// excuses reports whether the log has a run's removal, and vouches for that.
func (l *auditedLog) excuses(id string) bool {
	if l == nil || l.account == nil || l.runs[id] == nil || l.runs[id].removal == nil {
		return false
	}
	return l.vouches(l.runs[id].removal.index)
}

// auditLog returns nil if the shelf has no log, or if nothing calls for reading it.
func (t *trust) auditLog(shelf *locate.Shelf) *auditedLog {
	asked := len(t.checkpoints) > 0 || t.authorities != nil
	if !asked && (!shelf.HasLog() || (!shelf.Whole && len(t.keys) == 0)) {
		return nil
	}
	l := &auditedLog{
		LogResult: LogResult{Location: shelf.Where, Verdict: Passed, Whole: shelf.Whole},
		account:   newAccount(), shelf: shelf, binding: len(t.checkpoints) > 0 || shelf.Store == nil, keyed: len(t.keys) > 0,
	}
	checked, err := shelf.CheckLog(l.add)
	if err != nil {
		l.rule(verdictOn(err), err)
		l.account = nil
		return l
	}
	l.Origin, l.Size, l.Since, l.Until = checked.Origin, checked.Size, checked.Period.Since, checked.Period.Until
	l.checked, l.First, l.Counts, l.Varied = checked, checked.First, l.counts, l.varied()
	if shelf.Store == nil {
		t.exports = append(t.exports, checked)
	}
	known := slices.Clone(checked.Checkpoints)
	for _, earlier := range t.checkpoints {
		if err := checked.Continues(earlier); errors.Is(err, log.ErrUnproven) {
			l.rule(CouldNotCheck, fmt.Errorf("%w; ask for an export that is made with Period.Checkpoints and that file", err))
		} else if err != nil {
			l.rule(verdictOn(err), err)
		} else {
			l.Continues, l.Fixed, known = append(l.Continues, earlier.Name), max(l.Fixed, earlier.Tree.N), append(known, earlier)
		}
	}
	if len(t.keys) > 0 {
		l.checkSigners(t, checked, known)
	}
	if t.authorities != nil {
		l.checkStamps(*t.authorities, checked, known)
	}
	return l
}

// checkSigners requires a trusted signature of the auditor's checkpoints, and of an
// export's own and its period. A folder may also keep some by other keys.
func (l *auditedLog) checkSigners(t *trust, checked *log.Checked, known []log.Checkpoint) {
	required := slices.Clone(t.checkpoints)
	if checked.PeriodNote != nil {
		required = append(required, known[0], log.Checkpoint{Name: "log/period", Origin: checked.Origin, Note: checked.PeriodNote})
	}
	for _, checkpoint := range required {
		if _, err := sign.NoteSigner(checkpoint.Note, checkpoint.Origin, t.keys); err != nil {
			l.rule(verdictOn(err), fmt.Errorf("%s: %w", checkpoint.Name, err))
		}
	}
	for _, checkpoint := range slices.Backward(known) {
		if checkpoint.Tree.N <= l.Signed {
			continue
		}
		if signer, err := sign.NoteSigner(checkpoint.Note, checkpoint.Origin, t.keys); err == nil {
			l.Signer, l.Signed = signer, checkpoint.Tree.N
		}
	}
}

// checkStamps requires a time stamp, and that every one is sound and agrees with
// the times of the entries.
func (l *auditedLog) checkStamps(authorities sign.Authorities, checked *log.Checked, known []log.Checkpoint) {
	known = slices.DeleteFunc(known, func(c log.Checkpoint) bool { return c.Stamp == nil })
	if len(known) == 0 {
		l.rule(BadTime, errors.New("no checkpoint has a time stamp"))
	}
	for _, checkpoint := range known {
		at, authority, err := authorities.Check(checkpoint.Stamp, checkpoint.Note)
		if err != nil {
			err = fmt.Errorf("the time stamp of %s: %w", checkpoint.Name, err)
		} else {
			err = checked.AgreesWithClock(checkpoint, at)
		}
		if err != nil {
			l.rule(BadTime, err)
			return
		}
		l.Stamps = append(l.Stamps, Stamp{checkpoint.Tree.N, at.UTC(), authority})
	}
	slices.SortFunc(l.Stamps, func(a, b Stamp) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Size, b.Size)) })
	l.Stamps = slices.Compact(l.Stamps)
}

// check holds a run to its entries. It returns the trusted key that signed one of
// them, if any did.
func (l *auditedLog) check(audit *Result, manifest record.Digest) (signer string) {
	if l == nil || l.account == nil {
		return ""
	}
	run := l.runs[audit.RunID]
	index, logged := run.first(manifest)
	switch {
	case run == nil && l.shelf.Store == nil:
		audit.rule(NotLogged, "no entry of the period names it")
	case run == nil:
		// It may be a moment from its entry, or its process died before giving it out.
		l.mu.Lock()
		defer l.mu.Unlock()
		l.Unlogged = append(l.Unlogged, audit.RunID)
	case !logged && l.binding:
		audit.rule(NotLogged, fmt.Sprintf("its files are not those that were given to %s", run.asked))
	}
	if !logged {
		return ""
	}
	audit.Entries = run.entries
	if i := slices.IndexFunc(l.Stamps, func(s Stamp) bool { return index < s.Size }); i >= 0 {
		audit.StampedAt = l.Stamps[i].Time
	}
	if index < l.Signed {
		return l.Signer
	}
	return ""
}

// finish notes the askings whose runs are not there, and returns those that speak
// against the shelf.
func (l *auditedLog) finish(exports []*log.Checked) (results []Result) {
	if l.account == nil {
		return nil
	}
	slices.Sort(l.Unlogged)
	if l.shelf.Store == nil {
		l.follow(exports)
	}
	for _, gap := range l.gaps(l.shelf.Holds) {
		if gap.Verdict == Removed && !l.excuses(gap.RunID) {
			gap.Verdict, gap.Reasons = Missing, append(gap.Reasons, "no signed checkpoint has that removal; "+confirmRemoval)
		}
		index := gap.Entries[0]
		counts := l.binding || (gap.Verdict == Missing && index < l.Signed)
		if gap.Verdict == Unfinished {
			l.Unfinished++
			// What a folder began after the auditor's checkpoint may well be under way.
			counts = l.shelf.Store == nil || index < l.Fixed
		} else {
			l.Absent = append(l.Absent, gap.RunID)
		}
		if counts && l.shelf.Whole {
			results = append(results, gap)
		}
	}
	return results
}

// OwnLog holds the log of the host's artifacts folder to the checkpoints that are
// kept with it. It reads no run, and gives nothing for a folder without a log.
func OwnLog(h *host.Host) []LogResult {
	dir := h.Options().ArtifactsDir
	l := new(trust).auditLog(&locate.Shelf{Where: dir, Store: store.Open(dir), Whole: true})
	if l == nil {
		return nil
	}
	l.finish(nil)
	return []LogResult{l.LogResult}
}
