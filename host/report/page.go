package report

import (
	"cmp"
	"slices"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

const (
	mostHits        = 200
	mostFindings    = 300
	mostUnread      = 200
	mostAskings     = 100
	mostCorrections = 5
)

// page is all that the template shows.
type page struct {
	*host.Review
	Standing standing
	Askings  some[host.LogEntry]
	// Corrections are readers' words on the answer.
	Corrections some[host.LogEntry]
	Claims      some[claim]
	Unread      some[record.Unread]
	Graph       graph
	Calls       some[call]
	// Fuel parts the run's total.
	Fuel     struct{ Calls, Corpus uint64 }
	Hits     some[host.Hit]
	Findings some[finding]
	// Output is what a run that is one call gave.
	Output  *payload
	Plugins []plugin
	// Outside counts the calls that ran outside the sandbox.
	Outside int
}

// finding has the number of the claim that it concerns, if the page shows that.
type finding struct {
	record.Finding
	Claim int
}

type plugin struct {
	record.Plugin
	Settings string
}

func newPage(review *host.Review, entries []host.LogEntry) (p *page, err error) {
	p = &page{Review: review, Hits: first(mostHits, review.Hits)}
	for _, entry := range entries {
		switch entry.Event {
		case host.EventAsked:
			p.Askings.add(mostAskings, func() host.LogEntry { return entry })
		case host.EventCorrection:
			p.Corrections.add(mostCorrections, func() host.LogEntry { return entry })
		}
	}
	corpus, _ := review.Corpus()
	p.Unread = first(mostUnread, corpus.Unread)
	steps := numberSteps(review.Run.Plan)
	p.Graph = newGraph(review.Run, steps)
	if p.Calls, err = listCalls(review, steps); err != nil {
		return nil, err
	}
	var numbers map[string]int
	p.Claims, numbers = listClaims(review)
	p.Findings = listFindings(review.Findings, numbers)
	p.Standing = standingOf(review, p.Findings.Shown, p.Corrections.Total())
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
		p.Fuel.Calls += call.Fuel
		if !descriptor.Sandboxed(call.Function) {
			p.Outside++
		}
	}
	p.Fuel.Corpus = review.Summary.Fuel - min(review.Summary.Fuel, p.Fuel.Calls)
	return p, nil
}

// ClaimsTitle heads the claims.
func (p *page) ClaimsTitle() string {
	if p.Answer == nil && p.GivenAnswer == "" {
		return "Claims"
	}
	return "Answer"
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
