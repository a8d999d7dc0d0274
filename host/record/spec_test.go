package record_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/schema"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/record"
)

func TestSpecIDsMatchTheVectors(t *testing.T) {
	vectors, err := os.ReadFile(testkit.Data(t, "spec_ids.jsonl"))
	if err != nil || len(vectors) == 0 {
		t.Fatal("no vectors: ", err)
	}
	for line := range bytes.Lines(vectors) {
		var vector struct {
			Name string   `json:"name"`
			Spec abi.JSON `json:"spec"`
			ID   string   `json:"id"`
		}
		if err := json.Unmarshal(line, &vector); err != nil {
			t.Fatal(err)
		}
		if spec, err := record.ParseSpec(vector.Spec); err != nil || spec.ID != vector.ID {
			t.Errorf("%s: got %s, %v; want %s", vector.Name, spec.ID, err, vector.ID)
		}
		if err := schema.Builtin("spec").Validate(vector.Spec); err != nil {
			t.Errorf("%s: the schema refuses it: %v", vector.Name, err)
		}
	}
}

func TestBadSpecsNameTheCause(t *testing.T) {
	with := func(constraints string) string { return `{"description":"q","constraints":` + constraints + `}` }
	for text, cause := range map[string]string{
		`[]`:                                   "must be an object",
		`null`:                                 "must be an object",
		`{}`:                                   "empty",
		`{"description":" \n"}`:                "empty",
		`{"description":7}`:                    `"description": 7, which must be a string`,
		`{"description":"q","question":"q"}`:   `unknown field "question"`,
		`{"description":"q","expected":[]}`:    `"expected"`,
		`{"description":"q","version":true}`:   `"version"`,
		with(`[]`):                             `"constraints"`,
		with(`{"needs_retrieval":"false"}`):    `"needs_retrieval": "false", which must be true or false`,
		with(`{"top_k":0}`):                    `"top_k"`,
		with(`{"top_k":2.5}`):                  `"top_k"`,
		with(`{"bm25_b":2}`):                   `"bm25_b"`,
		with(`{"min_supports_per_claim":"2"}`): `"min_supports_per_claim"`,
	} {
		if _, err := record.ParseSpec([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want an error with %s", text, err, cause)
		}
		if schema.Builtin("spec").Validate([]byte(text)) == nil {
			t.Errorf("%s: the schema accepts it", text)
		}
	}
}

func TestPluginsNeverSeeTheCorpusPath(t *testing.T) {
	spec, err := record.NewSpec("q", map[string]any{"corpus_path": "/home/a/docs", "top_k": 2, "topk": 3})
	if err != nil {
		t.Fatal(err)
	}
	constraints, _ := spec.ParseConstraints()
	if got := string(constraints.Shared); got != `{"top_k":2,"topk":3}` || len(constraints.Unknown) != 1 {
		t.Errorf("shared %s, unknown %q", got, constraints.Unknown)
	}
}

func FuzzParseSpec(f *testing.F) {
	f.Add([]byte(`{"id":"mine","description":"q","constraints":{"top_k":3},"version":"1"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		spec, err := record.ParseSpec(text)
		if err != nil {
			return
		}
		stored, _ := record.Marshal(spec)
		if again, err := record.ParseSpec(stored); err != nil || again.ID != spec.ID || again.ContentID() != spec.ContentID() {
			t.Fatalf("%s does not read back: %v", stored, err)
		}
	})
}
