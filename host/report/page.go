package report

import (
	"cmp"
	"slices"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

const (
	mostHits     = 200
	mostFindings = 300
)

// page is all that the template shows.
type page struct {
	*host.Review
	Verdict verdict
	Graph   graph
	Calls   some[call]
	// Groups has the claims of each status that any has.
	Groups   []claimGroup
	Hits     some[host.Hit]
	Findings some[finding]
	// Output is what a run that is one call gave.
	Output  *payload
	Plugins []plugin
	// Outside counts the calls that ran outside the sandbox.
	Outside int
}

// verdict is the run's outcome in words. Tone is good, careful or bad.
type verdict struct{ Tone, Title, Detail string }

// finding has the number of the claim that it concerns, if the page shows that.
type finding struct {
	record.Finding
	Claim int
}

type plugin struct {
	record.Plugin
	Settings string
}

func newPage(review *host.Review) (p *page, err error) {
	p = &page{Review: review, Hits: first(mostHits, review.Hits)}
	steps := numberSteps(review.Run.Plan)
	p.Graph = newGraph(review.Run, steps)
	if p.Calls, err = listCalls(review, steps); err != nil {
		return nil, err
	}
	var numbers map[string]int
	p.Groups, numbers = groupClaims(review)
	p.Findings = listFindings(review.Findings, numbers)
	p.Verdict = verdictOf(review, p.Findings.Shown)
	if review.Call != nil && review.Call.OK && len(p.Calls.Shown) > 0 {
		p.Output = p.Calls.Shown[0].Output
	}
	descriptor := review.Run.Meta.Descriptor
	for _, recorded := range descriptor.Plugins {
		config, err := review.Blob(recorded.Config)
		if err != nil {
			return nil, err
		}
		p.Plugins = append(p.Plugins, plugin{recorded, string(config)})
	}
	for call := range review.Run.Trace.Calls() {
		if !descriptor.Sandboxed(call.Function) {
			p.Outside++
		}
	}
	return p, nil
}

// listFindings puts the weightiest first, so that abridging drops the lightest.
func listFindings(findings []record.Finding, claims map[string]int) (listed some[finding]) {
	weight := map[record.Severity]int{record.Blocking: 2, record.Limiting: 1}
	for _, f := range slices.SortedStableFunc(slices.Values(findings), func(a, b record.Finding) int {
		return cmp.Compare(weight[b.Severity], weight[a.Severity])
	}) {
		listed.add(mostFindings, func() finding { return finding{f, claims[f.Subject]} })
	}
	return listed
}

// explainsFailure is false for findings that a run may have and still answer.
func (f finding) explainsFailure() bool {
	return f.Severity != record.Warning && f.Check != "claim_disposition" && f.Code != "not_reexecutable"
}

func verdictOf(review *host.Review, findings []finding) verdict {
	switch review.Outcome {
	case record.Failed:
		detail := review.Notice
		if at := slices.IndexFunc(findings, finding.explainsFailure); at >= 0 {
			detail += " The record says: " + findings[at].Message
		}
		return verdict{"bad", "Failed", detail}
	case record.Interrupted:
		return verdict{"careful", "Interrupted", review.Notice}
	case record.Insufficient:
		return verdict{"careful", "Insufficient evidence", review.Notice}
	}
	titles := map[record.Mode]string{record.ModeAsk: "Answered", record.ModeSearch: "Searched", record.ModeCall: "Called", record.ModeCheck: "Checked"}
	if len(review.Doubts) > 0 {
		return verdict{"careful", titles[review.Mode], review.Notice}
	}
	return verdict{"good", titles[review.Mode], review.Notice}
}
