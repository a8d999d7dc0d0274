package host_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
)

// says returns a claim that quotes each reference, given as "REF: quote". A
// reference that is a document's id stands for every passage found in it.
func says(kind abi.ClaimKind, statement string, cites ...string) abi.Claim {
	claim := abi.Claim{Kind: kind, Statement: statement, Confidence: 1, ConfidenceMethod: "test"}
	for _, cite := range cites {
		ref, quote, _ := strings.Cut(cite, ": ")
		claim.Supports = append(claim.Supports, abi.Support{Ref: ref, Quote: quote})
	}
	return claim
}

func proposing(claims ...abi.Claim) host.Injected {
	return desk.GoPlugin("model", abi.KindReasoner, func(in abi.ReasonInput) (out abi.ReasonOutput) {
		for _, claim := range claims {
			cited := claim.Supports
			claim.Supports = nil
			for _, support := range cited {
				before := len(claim.Supports)
				for _, evidence := range in.Evidence {
					if evidence.DocID == support.Ref {
						claim.Supports = append(claim.Supports, abi.Support{Ref: evidence.ID, Quote: support.Quote, Span: support.Span})
					}
				}
				if len(claim.Supports) == before {
					claim.Supports = append(claim.Supports, support)
				}
			}
			out.Claims = append(out.Claims, claim)
		}
		return out
	})
}

func TestDispositions(t *testing.T) {
	const seven, three = "kept for seven years", "Invoices are kept for three years."
	two := map[string]any{"min_supports_per_claim": 2}
	insideCharacter := says(abi.Observed, "é", "a")
	insideCharacter.Supports[0].Span = &abi.Span{0, 1}
	for name, c := range map[string]struct {
		documents   []host.Document
		constraints map[string]any
		claims      []abi.Claim
		// want is each claim's status, best first, and code a finding.
		want, code string
	}{
		"a faithful clip":          {desk.Texts(sevenText), nil, []abi.Claim{says(abi.Observed, seven, "a: "+seven)}, "validated", ""},
		"a wrapped quote":          {desk.Texts("Invoices are kept\nfor seven years."), nil, []abi.Claim{says(abi.Observed, sevenText, "a: "+sevenText)}, "validated", ""},
		"a derived claim":          {desk.Texts(sevenText), nil, []abi.Claim{says(abi.Derived, "Invoices are kept for 7 years.", "a")}, "validated", ""},
		"a changed number":         {desk.Texts(sevenText), nil, []abi.Claim{says(abi.Derived, three, "a: "+sevenText)}, "rejected", ""},
		"a misquotation":           {desk.Texts(sevenText), nil, []abi.Claim{says(abi.Observed, three, "a: "+sevenText)}, "rejected", "not_the_quote"},
		"an invented quote":        {desk.Texts(sevenText), nil, []abi.Claim{says(abi.Derived, three, "a: "+three)}, "rejected", "quote_not_found"},
		"an invented source":       {desk.Texts(sevenText), nil, []abi.Claim{says(abi.Observed, sevenText, "z: "+sevenText)}, "rejected", "quote_not_found"},
		"a clipped not":            {desk.Texts("Invoices are not kept for seven years."), nil, []abi.Claim{says(abi.Observed, seven, "a: "+seven)}, "rejected", ""},
		"inside a character":       {desk.Texts("é😀日本語 invoices kept 7 years"), nil, []abi.Claim{insideCharacter}, "rejected", "quote_not_found"},
		"no citation":              {desk.Texts(sevenText), nil, []abi.Claim{says(abi.Derived, three)}, "rejected", "uncited"},
		"two documents":            {desk.Texts(sevenText, sevenText+" Soup is hot."), two, []abi.Claim{says(abi.Observed, sevenText, "a: "+sevenText, "b: "+sevenText)}, "validated", ""},
		"an idle citation":         {desk.Texts(sevenText, "Invoices are printed on blue paper."), two, []abi.Claim{says(abi.Derived, "Invoices are kept seven years.", "a", "b")}, "proposed", "unchecked"},
		"a repeat and an idle one": {desk.Texts(sevenText, "Invoices are kept for ten years."), two, []abi.Claim{says(abi.Derived, sevenText, "a", "b")}, "proposed", "unchecked"},
		"two that agree":           {desk.Texts(sevenText, "Invoices are kept for 7 years."), two, []abi.Claim{says(abi.Derived, sevenText, "a", "b")}, "validated", ""},
		"a part from each":         {desk.Texts(sevenText, "Invoices are kept in Oslo."), two, []abi.Claim{says(abi.Derived, "Invoices are kept for seven years in Oslo.", "a", "b")}, "proposed", "unchecked"},
		"a duplicate":              {desk.Texts(sevenText, sevenText), two, []abi.Claim{says(abi.Observed, sevenText, "a: "+sevenText, "b: "+sevenText)}, "rejected", "too_few_sources"},
		"over the citations":       {desk.Texts(sevenText), map[string]any{"max_citations": 1}, []abi.Claim{says(abi.Observed, sevenText, "a"), says(abi.Observed, seven, "a: "+seven)}, "validated proposed", "too_many_citations"},
		"on a claim":               {desk.Texts(sevenText), nil, []abi.Claim{says(abi.Observed, sevenText, "a"), says(abi.Derived, "Invoices are kept for 7 years.", "#0")}, "validated validated", ""},
		"on a rejected claim":      {desk.Texts(sevenText), nil, []abi.Claim{says(abi.Derived, three, "a"), says(abi.Derived, three, "#0")}, "rejected rejected", "rests_on_rejected"},
		"on an assumption":         {desk.Texts(sevenText), nil, []abi.Claim{says(abi.Assumed, three), says(abi.Derived, three, "#0", "a")}, "proposed proposed", "rests_on_unvalidated"},
	} {
		t.Run(name, func(t *testing.T) {
			result := desk.New(t, nil, proposing(c.claims...)).Run(retention, c.constraints, host.RunOptions{Documents: c.documents, Reasoner: "model.run"})
			var statuses []string
			for _, claim := range result.Claims {
				statuses = append(statuses, string(claim.Status))
			}
			if got := strings.Join(statuses, " "); got != c.want || (c.code != "" && !desk.HasFinding(result, c.code)) {
				t.Fatalf("got %s with %+v; want %s with %q", got, result.Findings, c.want, c.code)
			}
			if answered := slices.Contains(statuses, "validated"); answered != (result.Answer != nil) || slices.Contains(statuses, "rejected") != (result.VerifyFailures > 0) {
				t.Errorf("the outcome is %s, with %d failures", result.Outcome, result.VerifyFailures)
			}
		})
	}
}

func TestWordsDoNotValidateACalculation(t *testing.T) {
	model := desk.GoPlugin("model", abi.KindReasoner, func(in abi.ReasonInput) abi.ReasonOutput {
		claim := says(abi.Derived, "Invoices are kept for 700 years.", in.Evidence[0].ID, in.Evidence[1].ID)
		return abi.ReasonOutput{Claims: []abi.Claim{claim}}
	})
	const project = `presets: {default: {reasoner: model.run, steps: [{name: sum, tool: calc.calculate, input: {expression: "7 * ${spec.constraints.extra}"}}]}}`
	result := desk.New(t, map[string]string{"spanseal.yaml": project}, model).Run(retention, map[string]any{"extra": 100}, host.RunOptions{Documents: desk.Texts(sevenText)})
	if desk.WantRun(t, result, record.Insufficient, "unchecked"); desk.HasFinding(result, "unknown_constraint") {
		t.Errorf("a step uses the constraint, but the findings are %+v", result.Findings)
	}
}

func TestAChainOfClaimsCannotDrift(t *testing.T) {
	const text = "Paper invoices are kept in locked steel cabinets for legal audit reasons."
	chain := []abi.Claim{says(abi.Observed, text, "a")}
	for i, edit := range [][2]string{{"locked", "open"}, {"steel", "garden"}, {"cabinets", "bonfires"}, {"legal", "criminal"}, {"audit", "fraud"}} {
		chain = append(chain, says(abi.Derived, strings.Replace(chain[i].Statement, edit[0], edit[1], 1), "#"+strconv.Itoa(i)))
	}
	result := desk.New(t, nil, proposing(chain...)).Run(retention, nil, host.RunOptions{Documents: desk.Texts(text), Reasoner: "model.run"})
	if last := result.Claims[len(chain)-1]; last.Status != record.Proposed || *result.Answer != text {
		t.Errorf("the answer is %q", *result.Answer)
	}
}

func TestAClaimRestsOnOnlySoMuch(t *testing.T) {
	chain := []abi.Claim{says(abi.Observed, sevenText, "a")}
	for i := range rules.MaxGrounds {
		link := says(abi.Derived, sevenText, "#"+strconv.Itoa(i), "a")
		link.Supports[1].Span = &abi.Span{i / 10, 20 + i%10}
		chain = append(chain, link)
	}
	result := desk.New(t, nil, proposing(chain...)).Run(retention, nil, host.RunOptions{Documents: desk.Texts(sevenText), Reasoner: "model.run"})
	if desk.WantRun(t, result, record.Answered, "cites_too_much"); result.Summary.Rejected != 1 {
		t.Errorf("the run has %+v", result.Summary)
	}
}

func TestAnAnswerShowsWholeSentencesAndMarksWhatIsDerived(t *testing.T) {
	model := proposing(says(abi.Observed, "kept for seven years", "a: kept for seven years"), says(abi.Derived, "Invoices are kept\nfor 7 years.", "a"))
	result := desk.New(t, nil, model).Run(retention, nil, host.RunOptions{Documents: desk.Texts(sevenText), Reasoner: "model.run"})
	if want := sevenText + "\nInvoices are kept for 7 years. (derived)"; *result.Answer != want || result.Claims[0].Supports[0].Sentence != sevenText {
		t.Errorf("the answer is %q", *result.Answer)
	}
}

// finding returns a retriever with fixed hits, and the project that uses it.
func finding(hits ...abi.Hit) (map[string]string, host.Injected) {
	return map[string]string{"spanseal.yaml": "presets: {default: {retrievers: [finder.run], reasoner: model.run}}"},
		desk.GoPlugin("finder", abi.KindRetriever, func(abi.SearchInput) abi.SearchOutput { return abi.SearchOutput{Hits: hits} })
}

func TestOverlappingPassagesCountOnce(t *testing.T) {
	files, finder := finding(abi.Hit{DocID: "a", Span: &abi.Span{0, 39}}, abi.Hit{DocID: "a", Span: &abi.Span{5, 44}})
	d := desk.New(t, files, finder, proposing(says(abi.Observed, sevenText, "a: "+sevenText)))
	result := d.Run(retention, map[string]any{"min_supports_per_claim": 2}, host.RunOptions{Documents: desk.Texts("Yes. " + sevenText + " End.")})
	if desk.WantRun(t, result, record.Insufficient, "too_few_sources"); len(result.Claims[0].Supports) != 2 {
		t.Errorf("the claim has %d supports", len(result.Claims[0].Supports))
	}
}

func TestARetrieverCannotClipANot(t *testing.T) {
	const text = "Invoices are not kept for seven years."
	files, finder := finding(abi.Hit{DocID: "a", Span: &abi.Span{17, len(text)}})
	result := desk.New(t, files, finder, proposing(says(abi.Observed, text[17:], "a"))).Run(retention, nil, host.RunOptions{Documents: desk.Texts(text)})
	if result.Claims[0].Status != record.Rejected {
		t.Errorf("the claim is %s", result.Claims[0].Status)
	}
}

func TestHitsOutsideTheCorpusFailTheRun(t *testing.T) {
	for name, hit := range map[string]abi.Hit{
		"an unknown document": {DocID: "z", Span: &abi.Span{0, 1}},
		"past the end":        {DocID: "a", Span: &abi.Span{0, 99}},
		"inside a character":  {DocID: "a", Span: &abi.Span{1, 4}},
		"forged text":         {DocID: "a", Text: sevenText},
	} {
		t.Run(name, func(t *testing.T) {
			files, finder := finding(hit)
			desk.WantRun(t, desk.New(t, files, finder, proposing()).Run(retention, nil, host.RunOptions{Documents: desk.Texts("é and more")}), record.Failed, "invalid_hit")
		})
	}
}

func TestTextFromAnOutsideRetrieverIsCitedAsItsResult(t *testing.T) {
	files, finder := finding(abi.Hit{DocID: "wiki/7", Text: sevenText, Source: "https://wiki.example/7"})
	result := desk.New(t, files, finder, proposing(says(abi.Observed, sevenText, "wiki/7"))).Run("retention", nil, host.RunOptions{})
	desk.WantRun(t, result, record.Answered, "not_reexecutable")
	if support := result.Claims[0].Supports[0]; support.DocSpan != nil || support.Function != "finder.run" {
		t.Errorf("the support is %+v", support)
	}
}

func TestAFailedStepIsNeverInsufficientEvidence(t *testing.T) {
	files := func(kind, module, preset string) map[string]string {
		return map[string]string{
			"bad.wasm": module, "docs/a.txt": sevenText,
			"bad.json":      `{"abi":1,"name":"bad","version":"1","functions":[{"name":"run","kind":"` + kind + `"}]}`,
			"spanseal.yaml": "plugins: {bad: {path: bad.wasm, description: bad.json, limits: {fuel: 100000}}}\npresets: {default: {" + preset + "}}",
		}
	}
	for name, c := range map[string]struct {
		files map[string]string
		code  string
	}{
		"a retriever that traps":  {files("retriever", "trap", "retrievers: [bad.run]"), "trap"},
		"a reasoner that loops":   {files("reasoner", "loop", "reasoner: bad.run"), "out_of_fuel"},
		"a reasoner out of shape": {files("reasoner", "echo", "reasoner: bad.run"), "invalid_output"},
		"a check that traps":      {files("check", "trap", "checks: [bad.run]"), "check_failed"},
		"a planned tool":          {files("tool", "fail", "steps: [{name: s, tool: bad.run, input: {}}]"), "plugin_error"},
		"an empty corpus":         {map[string]string{"docs/.keep": ""}, "empty_corpus"},
	} {
		t.Run(name, func(t *testing.T) {
			d := desk.New(t, c.files)
			result := d.Run(retention, nil, host.RunOptions{Corpus: d.Path("docs")})
			if desk.WantRun(t, result, record.Failed, c.code); result.Answer != nil || result.Summary.Validated > 0 {
				t.Error("something was validated")
			}
		})
	}
}
