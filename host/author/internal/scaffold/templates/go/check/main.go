// A spanseal check that rejects claims which hold a forbidden phrase.
package main

import (
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

//go:wasmexport check
func check() int32 { return guest.Check(judge) }

func judge(in abi.CheckInput) (out abi.CheckOutput, err error) {
	phrases, ok := guest.Config("phrases")
	if !ok {
		phrases = "confidential"
	}
	for _, claim := range in.Claims {
		verdict := abi.Verdict{Claim: claim.ID, Ruling: abi.Pass}
		statement := strings.ToLower(claim.Statement)
		for phrase := range strings.SplitSeq(strings.ToLower(phrases), ",") {
			if phrase = strings.TrimSpace(phrase); phrase != "" && strings.Contains(statement, phrase) {
				verdict.Ruling, verdict.Code, verdict.Message = abi.Reject, "forbidden_phrase", "it says: "+phrase
				break
			}
		}
		out.Verdicts = append(out.Verdicts, verdict)
	}
	return out, nil
}

func main() {}
