package report

import (
	"slices"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/answer"
	"github.com/spanseal/spanseal/host/record"
)

// standing is the run's outcome in words. Tone is good, careful or bad.
type standing struct{ Tone, Title, Detail string }

func standingOf(review *host.Review, findings []finding, corrections int) standing {
	s := standing{"careful", "", review.Notice}
	switch {
	case review.Outcome == record.Failed:
		s.Tone, s.Title = "bad", "Failed"
		if at := slices.IndexFunc(findings, finding.explainsFailure); at >= 0 {
			s.Detail += " The record says: " + findings[at].Message
		}
	case review.Outcome == record.Interrupted:
		s.Title = "Interrupted"
	case review.Verdict == answer.Rejected:
		s.Tone, s.Title = "bad", "Rejected"
	case review.Verdict == answer.Unchecked:
		s.Title = "Not validated"
	case review.Mode == record.ModeSearch && len(review.Hits) == 0:
		s.Title = "Nothing found"
	case review.Outcome == record.Insufficient:
		s.Title = "Insufficient evidence"
	default:
		s.Title = titles[review.Mode]
		if len(review.Doubts) == 0 && corrections == 0 {
			s.Tone = "good"
		}
	}
	return s
}

// titles are those of runs that did their job.
var titles = map[record.Mode]string{record.ModeAsk: "Answered", record.ModeSearch: "Searched", record.ModeCall: "Called", record.ModeCheck: "Validated"}

// explainsFailure is false for findings that a run may have and still answer.
func (f finding) explainsFailure() bool {
	return f.Severity != record.Warning && f.Check != "claim_disposition" && f.Code != "not_reexecutable"
}
