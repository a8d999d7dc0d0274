package judge_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words"
	"github.com/spanseal/spanseal/plugins/needs"
)

type labelled struct {
	Source, Claim string
	Kind          abi.ClaimKind
	Supported     bool
	// Policy names a document of the public policies as the source.
	Policy string
}

// readClaims returns every step-th claim of a file, from the first. One without a
// source has that of the one before.
func readClaims(t *testing.T, path string, first, step int) (claims []labelled) {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var source string
	for line, decoder := 0, json.NewDecoder(file); decoder.More(); line++ {
		claim := labelled{Kind: abi.Derived}
		if err := decoder.Decode(&claim); err != nil {
			t.Fatal(err)
		}
		if claim.Policy != "" {
			text, err := os.ReadFile(filepath.Join(needs.Data(t, "policies"), claim.Policy))
			if err != nil {
				t.Fatal(err)
			}
			source = string(text)
		}
		source = cmp.Or(claim.Source, source)
		claim.Source = source
		if line%step == first {
			claims = append(claims, claim)
		}
	}
	return claims
}

// validated puts a claim to lexical.ground, and then to the judge.
func validated(t *testing.T, in abi.CheckInput) bool {
	if ruling := words.Ground(in).Verdicts[0].Ruling; ruling != abi.NotApplicable {
		return ruling == abi.Pass
	}
	return passes(t, in)
}

// withSupports cites the claim's whole source.
func withSupports(t *testing.T, claim labelled) bool {
	in := claiming(claim.Claim, claim.Source)
	return claim.Kind == abi.Derived && validated(t, in)
}

// asAnswer leaves it to the citer to find the supports, as check does.
func asAnswer(t *testing.T, claim labelled) bool {
	evidence := claiming("", claim.Source).Evidence
	cited, err := words.Cite(abi.ReasonInput{Answer: &abi.Answer{Text: claim.Claim}, Evidence: evidence})
	if err != nil {
		t.Fatal(err)
	}
	return len(cited.Claims) > 0 && !slices.ContainsFunc(cited.Claims, func(sentence abi.Claim) bool {
		checked := abi.CheckedClaim{ID: "claim", Kind: sentence.Kind, Statement: sentence.Statement}
		for _, support := range sentence.Supports {
			checked.Supports = append(checked.Supports, abi.Citation{Ref: support.Ref, Span: *support.Span})
		}
		return !validated(t, abi.CheckInput{Claims: []abi.CheckedClaim{checked}, Evidence: evidence})
	})
}

// The figures of the plugin's README. All but WiCE's claims are model-labelled.
func TestFigures(t *testing.T) {
	useModel(t)
	wice := filepath.Join(needs.Data(t, "wice"), "claims.jsonl")
	for _, set := range []struct {
		name   string
		claims []labelled
		passes func(*testing.T, labelled) bool
		// These are percentages of the true and of the false claims.
		least, most int
	}{
		{"near copies", readClaims(t, "../../../../host/testdata/claims.jsonl", 0, 1), withSupports, 60, 0},
		{"paraphrases, seen", readClaims(t, "testdata/seen.jsonl", 0, 1), asAnswer, 60, 8},
		{"real policies, unseen", readClaims(t, "testdata/unseen.jsonl", 0, 1), asAnswer, 40, 15},
		{"WiCE, seen", readClaims(t, wice, 0, 2), withSupports, 20, 5},
		{"WiCE, unseen", readClaims(t, wice, 1, 2), withSupports, 20, 5},
		{"WiCE as answers, unseen", readClaims(t, wice, 1, 2), asAnswer, 20, 5},
	} {
		t.Run(set.name, func(t *testing.T) {
			all, passed := map[bool]int{}, map[bool]int{}
			for _, claim := range set.claims {
				all[claim.Supported]++
				if !set.passes(t, claim) {
					continue
				}
				passed[claim.Supported]++
				if !claim.Supported {
					t.Logf("wrongly validated: %s", claim.Claim)
				}
			}
			t.Logf("%d of %d true, %d of %d false", passed[true], all[true], passed[false], all[false])
			if 100*passed[true] < set.least*all[true] || 100*passed[false] > set.most*all[false] {
				t.Errorf("want at least %d%% of the true, and at most %d%% of the false", set.least, set.most)
			}
		})
	}
}
