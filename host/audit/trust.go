package audit

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/record"
)

// trust is what an auditor brings, and what the shelves have to set against it.
type trust struct {
	pinFiles    []string
	pins        []record.Lock
	keys        []sign.PublicKey
	checkpoints []log.Checkpoint
	// exports are the logs of all the periods at hand, kept or audited.
	exports []*log.Checked
	// authorities is nil if the auditor names none.
	authorities *sign.Authorities

	logs map[*locate.Shelf]*auditedLog
	// envelopes and checkers hold each shelf's signatures.
	shelves   []*locate.Shelf
	envelopes map[*locate.Shelf][]*sign.Envelope
	checkers  map[*locate.Shelf]*sign.Checker
}

func readTrust(options Options) (t *trust, err error) {
	t = &trust{
		pinFiles: options.Pins, logs: map[*locate.Shelf]*auditedLog{},
		envelopes: map[*locate.Shelf][]*sign.Envelope{}, checkers: map[*locate.Shelf]*sign.Checker{},
	}
	if t.checkpoints, t.exports, err = readCheckpoints(options.Checkpoints); err != nil {
		return nil, err
	}
	if len(options.TSACerts) > 0 {
		authorities, err := sign.LoadAuthorities(options.TSACerts)
		if err != nil {
			return nil, err
		}
		t.authorities = &authorities
	}
	for _, path := range options.Pins {
		lock, err := project.ReadLock(path)
		if err != nil {
			return nil, err
		}
		t.pins = append(t.pins, lock)
	}
	for _, path := range options.Keys {
		key, err := sign.LoadPublicKey(path)
		if err != nil {
			return nil, err
		}
		t.keys = append(t.keys, key)
	}
	return t, nil
}

// gather reads the logs and the signatures that are kept on shelves.
func (t *trust) gather(shelves []*locate.Shelf) (err error) {
	t.shelves = shelves
	for _, shelf := range shelves {
		t.logs[shelf] = t.auditLog(shelf)
		if len(t.keys) == 0 {
			continue
		}
		if t.envelopes[shelf], err = shelf.Signatures(); err != nil {
			return err
		}
		t.checkers[shelf] = sign.NewChecker(t.envelopes[shelf], t.keys)
	}
	return nil
}

func (t *trust) check(audit *Result, shelf *locate.Shelf, review *host.Review) {
	meta := review.Run.Meta
	var departures []string
	for i, lock := range t.pins {
		differences := lock.Differences(meta.Preset, meta.Descriptor)
		if len(differences) == 0 && audit.Pin == "" {
			audit.Pin = t.pinFiles[i]
		}
		for _, difference := range differences {
			departures = append(departures, t.pinFiles[i]+": "+difference)
		}
	}
	if len(t.pins) > 0 && audit.Pin == "" {
		audit.rule(NotAsPinned, departures...)
	}
	log := t.logs[shelf]
	logSigner := log.check(audit, review.Manifest)
	checkErasure(audit, shelf, log, review)
	if len(t.keys) == 0 {
		return
	}
	switch signature, err := t.checkers[shelf].Check(meta.RunID, review.Manifest); {
	case err == nil:
		audit.Signer, audit.SignedAt = signature.Signer, signature.Date
	case logSigner != "":
		audit.Signer = logSigner
	case errors.Is(err, sign.ErrNoSignature) && log != nil && log.Verdict == UnknownSigner:
		audit.rule(UnknownSigner)
	case errors.Is(err, sign.ErrNoSignature):
		audit.rule(NoSignature, err.Error())
	case errors.Is(err, sign.ErrUnknownSigner):
		audit.rule(UnknownSigner, err.Error())
	default:
		audit.rule(BadSignature, err.Error())
	}
}

// finishLogs returns what is known of the logs, and the runs that they call for in vain.
func (t *trust) finishLogs() (logs []LogResult, gaps []Result) {
	for _, shelf := range t.shelves {
		if log := t.logs[shelf]; log != nil {
			gaps = append(gaps, log.finish(t.exports)...)
			logs = append(logs, log.LogResult)
		}
	}
	return logs, gaps
}

// missing names the runs that a trusted key signed along with audited ones, or
// on a shelf that was named whole, and that are no longer beside them.
func (t *trust) missing(audits []Result) (missing []Result, err error) {
	if len(t.keys) == 0 {
		return nil, nil
	}
	audited := map[string]bool{}
	for _, audit := range audits {
		audited[audit.RunID] = true
	}
	for _, shelf := range t.shelves {
		removed := map[string]time.Time{}
		if shelf.Store != nil {
			if removed, err = shelf.Store.Removed(); err != nil {
				return nil, err
			}
		}
		envelopes := slices.DeleteFunc(slices.Clone(t.envelopes[shelf]), func(envelope *sign.Envelope) bool {
			return !shelf.Whole && !slices.ContainsFunc(envelope.Subjects, func(s sign.Subject) bool { return audited[s.RunID] })
		})
		for _, id := range sign.NewChecker(envelopes, t.keys).Signed() {
			if audited[id] || shelf.Holds(id) {
				continue
			}
			audit := Result{RunID: id, Verdict: Missing, Reasons: []string{"it was signed, but is not there"}}
			if log := t.logs[shelf]; log.excuses(id) {
				audit.Verdict, audit.Reasons = Removed, []string{fmt.Sprintf("it was signed, and removed by %s", log.runs[id].removal)}
			} else if when, logged := removed[id]; logged {
				audit.Reasons = []string{fmt.Sprintf("it was signed, and only the unsigned log says that it was removed, on %s; %s", when.Format(time.DateOnly), confirmRemoval)}
			}
			audited[id], missing = true, append(missing, audit)
		}
	}
	return missing, nil
}
