package host

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// SecondOpinion is the checks of a plugin, which an auditor puts to the claims of
// sealed runs. They get no effects, and change no run.
type SecondOpinion struct {
	plugin *plugin.Plugin
	checks []record.Ref
}

// SecondOpinion loads a plugin, which is named as for [CallOf].
func (h *Host) SecondOpinion(ctx context.Context, name string) (*SecondOpinion, error) {
	resolved, err := h.callee(ctx, CallOf(name))
	if err != nil {
		return nil, err
	}
	opinion := new(SecondOpinion)
	for _, function := range resolved.Contract.Description.Functions {
		if function.Kind == abi.KindCheck {
			opinion.checks = append(opinion.checks, record.NewRef(resolved.Name, function.Name))
		}
	}
	if len(opinion.checks) == 0 {
		return nil, fmt.Errorf("%s describes no function of the kind %q", name, abi.KindCheck)
	}
	opinion.plugin, err = h.runtime.Loader.Load(ctx, resolved.Plugin, blob.FromMap(resolved.Blobs))
	return opinion, err
}

// Of returns how each check went on a run's claims, and what it found.
func (o *SecondOpinion) Of(ctx context.Context, run *Review) (report record.Verification, err error) {
	claims := run.verified.Ledger.Claims()
	for _, check := range o.checks {
		verdicts, err := o.ask(ctx, check, claims, run)
		if err != nil {
			return report, err
		}
		result := record.CheckResult{ID: string(check), Status: record.CheckPassed}
		for _, claim := range claims {
			for _, mark := range verdicts.Marks(claim) {
				report.Findings = append(report.Findings, record.Finding{
					Check: result.ID, Code: mark.Code, Subject: claim.ID, Severity: mark.Severity,
					Message: verify.WordMark(mark, record.Constraints{}),
				})
				if mark.Severity == record.Blocking {
					result.Status = record.CheckFailed
				}
			}
		}
		report.Checks = append(report.Checks, result)
	}
	return report, nil
}

func (o *SecondOpinion) ask(ctx context.Context, check record.Ref, claims []record.Claim, run *Review) (rules.Verdicts, error) {
	documents := run.verified.Materials.Corpus
	if run.Withheld() {
		documents = nil
	}
	function, _ := o.plugin.Contract.Function(check.Function())
	message, _, err := run.verified.Ledger.CheckInput(run.Question, claims, documents, function.Outline)
	if err != nil {
		return rules.Verdicts{}, err
	}
	input, err := json.Marshal(message)
	if err != nil {
		return rules.Verdicts{}, err
	}
	result, err := o.plugin.Call(ctx, sandbox.Call{Function: check.Function(), Input: input})
	if err == nil && result.Fault != nil {
		err = fmt.Errorf("%s failed: %s %s", check, result.Fault.Code, result.Fault.Detail)
	}
	return rules.ReadVerdicts(check, result.Output, result.Fault), err
}
