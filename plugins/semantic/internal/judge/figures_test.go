package judge_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words"
	"github.com/spanseal/spanseal/plugins/semantic/internal/modeltest"
)

type labelled struct {
	Source, Claim string
	Kind          abi.ClaimKind
	Supported     bool
}

// readClaims returns every step-th claim of a file, from the first.
func readClaims(t *testing.T, path string, first, step int) (claims []labelled) {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for line, decoder := 0, json.NewDecoder(file); decoder.More(); line++ {
		var claim labelled
		if err := decoder.Decode(&claim); err != nil {
			t.Fatal(err)
		}
		if line%step == first {
			claims = append(claims, claim)
		}
	}
	return claims
}

// validated puts a claim to lexical.ground, and then to the judge.
func validated(t *testing.T, claim labelled) bool {
	in := claiming(claim.Claim, claim.Source)
	in.Claims[0].Kind = claim.Kind
	if ruling := words.Ground(in).Verdicts[0].Ruling; ruling != abi.NotApplicable && claim.Kind == abi.Derived {
		return ruling == abi.Pass
	}
	return passes(t, in)
}

// The figures of docs/grounding.md. All but WiCE's claims are model-labelled.
func TestFigures(t *testing.T) {
	useModel(t)
	wice := filepath.Join(modeltest.Data(t, "wice"), "claims.jsonl")
	for _, set := range []struct {
		name   string
		claims []labelled
		// These are percentages of the true and of the false claims.
		least, most int
	}{
		{"near copies", readClaims(t, "../../../../host/testdata/claims.jsonl", 0, 1), 60, 0},
		{"paraphrases, seen", readClaims(t, "testdata/seen.jsonl", 0, 1), 60, 5},
		{"paraphrases, unseen", readClaims(t, "testdata/unseen.jsonl", 0, 1), 60, 35},
		{"WiCE, seen", readClaims(t, wice, 0, 2), 10, 5},
		{"WiCE, unseen", readClaims(t, wice, 1, 2), 10, 5},
	} {
		all, passed := map[bool]int{}, map[bool]int{}
		for _, claim := range set.claims {
			all[claim.Supported]++
			if !validated(t, claim) {
				continue
			}
			passed[claim.Supported]++
			if !claim.Supported {
				t.Logf("wrongly validated: %s", claim.Claim)
			}
		}
		t.Logf("%s: %d of %d true, %d of %d false", set.name, passed[true], all[true], passed[false], all[false])
		if 100*passed[true] < set.least*all[true] || 100*passed[false] > set.most*all[false] {
			t.Errorf("%s: want at least %d%% of the true, and at most %d%% of the false", set.name, set.least, set.most)
		}
	}
}
