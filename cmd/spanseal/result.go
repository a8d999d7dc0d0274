package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

// mostWarnings bounds the warnings of one kind that plain output spells out.
const mostWarnings = 5

// result prints a run for a person: the answer, each quote with its source,
// what was checked, and where the run is.
func (s *screen) result(r *host.Result) {
	switch {
	case r.GivenAnswer != "" && r.Done():
		s.given(r)
	case r.Outcome != record.Answered:
		titles := map[record.Outcome]styled{
			record.Failed: s.bad("Failed"), record.Interrupted: s.careful("Interrupted"), record.Insufficient: s.careful("Insufficient evidence"),
		}
		s.line("%s", s.bold(titles[r.Outcome]))
		s.paragraph("  ", r.Notice)
	case r.Mode == record.ModeSearch:
		s.hits(r.Hits)
	case r.Mode == record.ModeCall:
		s.line("%s", s.bold("Output"))
		s.lines("  ", r.Call.Output+string(r.Call.OutputBytes))
	default:
		s.answer(r.Claims)
	}
	s.doubts("  ", r.Doubts)
	s.claims(r)
	s.closest(r)
	s.checked(r)
	s.line("\n%s\n  %s", s.bold("Run"), nearby(r.RunDir))
}

func (s *screen) doubts(lead styled, doubts []host.Doubt) {
	for _, doubt := range doubts {
		s.paragraph(lead+s.careful("!")+" ", doubt.Message)
	}
}

func (s *screen) closest(r *host.Result) {
	if len(r.Closest) == 0 {
		return
	}
	title := "Closest passages"
	if r.Answer != nil || r.GivenAnswer != "" {
		title = "Also close"
	}
	s.line("\n%s", s.bold(title))
	for _, place := range r.Closest {
		s.paragraph("  · ", place.Line)
		s.paragraph("    ", place.Where)
	}
}

func (s *screen) hits(hits []host.Hit) {
	s.line("%s", s.bold("Passages"))
	for i, hit := range hits {
		s.line("  [%d] %s  %s", i+1, hit.Where, s.dim(fmt.Sprintf("score %.4g", hit.Score)))
		for _, block := range hit.Frame {
			if block.Quote != hit.Heading { // that one is in Where
				s.paragraph("      "+s.dim("›")+" ", cells(block.Quote))
			}
		}
		s.paragraph("      ", hit.Shown())
	}
}

func (s *screen) answer(claims []host.Claim) {
	s.line("%s", s.bold("Answer"))
	for i, claim := range claims {
		if claim.Status == record.Validated {
			s.paragraph("  ", fmt.Sprintf("%s [%d]", claim.Line, i+1))
		}
	}
}

// cells keeps apart the cells of a table's row, which tabs part in extracted text.
func cells(text string) string {
	if strings.Contains(text, "\n") {
		return text // the tabs indent wrapped lines
	}
	return strings.ReplaceAll(text, "\t", " │ ")
}

var bases = map[abi.Basis]string{abi.ByWords: " and proved by its words", abi.ByModel: " and judged, not proved"}

// claims prints every claim with its quotes, the rejected as fully as the rest.
func (s *screen) claims(r *host.Result) {
	numbers, findings := map[string]int{}, map[string][]record.Finding{}
	for i, claim := range r.Claims {
		numbers[claim.ID] = i + 1
	}
	for _, finding := range r.Findings {
		findings[finding.Subject] = append(findings[finding.Subject], finding)
	}
	headings := map[record.Status]styled{record.Validated: "Sources", record.Proposed: s.careful("Unchecked"), record.Rejected: s.bad("Rejected")}
	for i, claim := range r.Claims {
		if claim.AnswerSpan != nil {
			continue // it is shown with the given answer
		}
		if i == 0 || claim.Status != r.Claims[i-1].Status || r.Claims[i-1].AnswerSpan != nil {
			s.line("\n%s", s.bold(headings[claim.Status]))
		}
		lead := compose("  [%d] ", i+1)
		indent := styled(strings.Repeat(" ", len(lead)))
		if claim.Status != record.Validated {
			s.paragraph(lead, claim.Statement)
			lead = indent
		}
		for _, support := range claim.Supports {
			s.support(lead, indent, support, numbers[support.ClaimID])
			lead = indent
		}
		about := string(claim.Kind) + bases[claim.Basis]
		if claim.HasConfidence() {
			about += fmt.Sprintf(", confidence %.2f", claim.Confidence)
		}
		s.line("%s%s", indent, s.dim(about))
		for _, finding := range findings[claim.ID] {
			s.finding(indent, finding)
		}
	}
}

func (s *screen) support(lead, indent styled, support host.Support, claim int) {
	source := support.Where
	if claim > 0 {
		source = fmt.Sprintf("claim [%d]", claim)
	}
	if support.SnippetSHA256 == "" {
		source += ", which does not say"
	}
	s.paragraph(lead, source)
	if support.Asked != "" {
		s.paragraph(indent+s.dim("asked "), fmt.Sprintf("%.1000s", support.Asked))
	}
	s.paragraph(indent, "“"+cells(support.Quote)+"”")
	if support.Sentence != "" {
		s.paragraph(indent+s.dim("within "), "“"+support.Sentence+"”")
	}
}

func (s *screen) checked(r *host.Result) {
	s.line("\n%s", s.bold("Checked"))
	passed := 0
	for _, check := range r.Checks {
		if check.Status == record.CheckPassed {
			passed++
		}
	}
	mark := s.good("✓")
	if passed < len(r.Checks) {
		mark = s.bad("✗")
	}
	if r.Answer != nil || r.GivenAnswer != "" && r.Done() {
		s.paragraph("  "+s.dim("·")+" ", r.Notice)
	}
	s.paragraph("  "+mark+" ", fmt.Sprintf("%d of %d checks passed, over %s (%s fuel, %s)", passed, len(r.Checks),
		count(r.Summary.Calls, "plugin call"), fuel(r.Summary.Fuel), count(r.Summary.Effects, "outside effect")))
	claims := map[string]bool{}
	for _, claim := range r.Claims {
		claims[claim.ID] = true
	}
	s.findings("  ", slices.DeleteFunc(slices.Clone(r.Findings), func(f record.Finding) bool { return claims[f.Subject] }))
}

// findings prints findings, and sums up warnings that repeat.
func (s *screen) findings(lead styled, findings []record.Finding) {
	seen, total := map[string]int{}, map[string]int{}
	for _, finding := range findings {
		total[finding.Code]++
	}
	for _, finding := range findings {
		seen[finding.Code]++
		switch {
		case finding.Severity != record.Warning || seen[finding.Code] <= mostWarnings:
			s.finding(lead, finding)
		case seen[finding.Code] == mostWarnings+1:
			more := count(total[finding.Code]-mostWarnings, "warning")
			s.line("%s%s", lead, s.dim(fmt.Sprintf("· and %s like those, which --json lists", more)))
		}
	}
}

func (s *screen) finding(lead styled, finding record.Finding) {
	marks := map[record.Severity]styled{record.Blocking: s.bad("✗"), record.Limiting: s.careful("!"), record.Warning: s.dim("·")}
	s.paragraph(lead+marks[finding.Severity]+" ", finding.Message)
}

func fuel(amount uint64) string { return humanize.Comma(int64(amount)) }

// plan prints a plan's nodes, each with the numbers of those that it needs.
func (s *screen) plan(plan record.Plan) {
	numbers := map[string]string{}
	var rows [][]styled
	for i, node := range plan.Nodes {
		numbers[node.ID] = fmt.Sprint(i + 1)
		var does, needs []string
		for _, function := range node.Functions {
			does = append(does, string(function))
		}
		if node.Kind == record.Gather {
			does = append(does, fmt.Sprintf("top %d for %q", node.TopK, node.Query))
		} else if node.Input != "" {
			does = append(does, fmt.Sprintf("%.200s", node.Input))
		}
		for _, need := range node.Needs {
			needs = append(needs, numbers[need])
		}
		kind := compose("%s", node.Kind)
		if !node.Approved {
			kind += s.dim(" (requested)")
		}
		rows = append(rows, []styled{compose("  %d", i+1), kind, compose("%.40s", strings.Join(needs, ",")), compose("%s", strings.Join(does, ", "))})
	}
	s.table([]string{"  #", "STEP", "AFTER", "DOES"}, rows)
}
