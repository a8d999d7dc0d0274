package audit

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/ledger"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/roster"
	"github.com/spanseal/spanseal/host/internal/station"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// secondOpinion is a check that an auditor applies to a sealed run.
type secondOpinion struct {
	plugin   *plugin.Plugin
	function record.Ref
}

func secondOpinions(ctx context.Context, s *station.Station, plugins []string) (opinions []secondOpinion, err error) {
	for _, name := range plugins {
		member, err := memberNamed(ctx, s, name)
		if err != nil {
			return nil, err
		}
		loaded, err := s.Guests.Loader.Load(ctx, member.Plugin, blob.FromMap(member.Blobs))
		if err != nil {
			return nil, err
		}
		before := len(opinions)
		for _, function := range member.Contract.Description.Functions {
			if function.Kind == abi.KindCheck {
				opinions = append(opinions, secondOpinion{loaded, record.NewRef(member.Name, function.Name)})
			}
		}
		if len(opinions) == before {
			return nil, fmt.Errorf("%s describes no function of the kind %q", name, abi.KindCheck)
		}
	}
	return opinions, nil
}

func memberNamed(ctx context.Context, s *station.Station, nameOrPath string) (*roster.Member, error) {
	if file := host.CallOf(nameOrPath).File; file != "" {
		return s.MemberInFile(ctx, file, func(*project.Plugin) error { return nil })
	}
	return s.Roster.Member(ctx, nameOrPath)
}

// apply adds what the check says of a run's claims to its audit.
func (o secondOpinion) apply(ctx context.Context, audit *Result, verified verify.Result) error {
	result := record.CheckResult{ID: string(o.function), Status: record.CheckPassed}
	claims := verified.Ledger.Claims()
	review, err := o.review(ctx, claims, verified)
	if err != nil {
		return err
	}
	for _, claim := range claims {
		for _, mark := range review.Marks(claim) {
			audit.Findings = append(audit.Findings, record.Finding{
				Check: result.ID, Code: mark.Code, Subject: claim.ID, Severity: mark.Severity,
				Message: verify.WordMark(mark, record.Constraints{}),
			})
			if mark.Severity == record.Blocking {
				result.Status = record.CheckFailed
			}
		}
	}
	audit.Checks = append(audit.Checks, result)
	return nil
}

func (o secondOpinion) review(ctx context.Context, claims []record.Claim, verified verify.Result) (ledger.Review, error) {
	checkable, cited := verified.Ledger.Checkable(claims)
	documents := verified.Set.Corpus
	if verified.Withheld {
		documents = nil
	}
	message, _, err := execute.CheckInput(verified.Run.Spec.Description, verified.Ledger.Constraints().MinSupports, checkable, cited, documents)
	if err != nil {
		return ledger.Review{}, err
	}
	input, err := json.Marshal(message)
	if err != nil {
		return ledger.Review{}, err
	}
	result, err := o.plugin.Call(ctx, sandbox.Call{Function: o.function.Function(), Input: input})
	if err == nil && result.Fault != nil {
		err = fmt.Errorf("%s failed: %s %s", o.function, result.Fault.Code, result.Fault.Detail)
	}
	return ledger.ReadReview(o.function, result.Output, result.Fault), err
}
