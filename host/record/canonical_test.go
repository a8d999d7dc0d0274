package record_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/host/internal/testkit"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
	"github.com/spanseal/spanseal/host/record"
)

func TestCanonicalizeMatchesRFC8785(t *testing.T) {
	dir := testkit.Data(t, "rfc8785")
	inputs, _ := filepath.Glob(filepath.Join(dir, "input", "*.json"))
	if len(inputs) == 0 {
		t.Fatal("no pairs")
	}
	for _, path := range inputs {
		input, _ := os.ReadFile(path)
		want, _ := os.ReadFile(filepath.Join(dir, "output", filepath.Base(path)))
		if got, err := record.Canonicalize(input); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: got %s, %v; want %s", filepath.Base(path), got, err, want)
		}
	}
}

func TestCanonicalizeKeepsValuesOrRefuses(t *testing.T) {
	for input, want := range map[string]string{
		`[123456789012345678901234567890, -0, 1.50, 1E2, 0.0e-999]`: `[123456789012345678901234567890,0,1.5,100,0]`,
		`0.10000000000000001`: `0.1`,
	} {
		if got, err := record.Canonicalize([]byte(input)); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", input, got, err, want)
		}
	}
	for input, cause := range map[string]string{
		`{"a":1,"a":2}`:           "duplicate",
		"\"\xff\"":                "UTF-8",
		`"\ud800"`:                "surrogate",
		`{"n":1e999}`:             "out of range",
		`1e-999`:                  "out of range",
		`9007199254740993.0`:      "would change",
		`0.1234567890123456789`:   "would change",
		`1 2`:                     "after top-level value",
		``:                        "EOF",
		strings.Repeat("[", 2000): "nested",
	} {
		if _, err := record.Canonicalize([]byte(input)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.20s: got %v, want an error about %q", input, err, cause)
		}
	}
}

func TestCanonicalizeKeepsEveryDouble(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Float64Range(-1e308, 1e308).Draw(t, "number")
		text, _ := json.Marshal(want)
		canonical, err := record.Canonicalize(text)
		var got float64
		if err != nil || json.Unmarshal(canonical, &got) != nil || got != want {
			t.Fatalf("%s became %s, %v", text, canonical, err)
		}
	})
}

func FuzzCanonicalize(f *testing.F) {
	f.Add([]byte(`{"b":[1.0,"\u00e9"],"a":1e21}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		once, err := record.Canonicalize(text)
		if err != nil {
			return
		}
		if twice, err := record.Canonicalize(once); err != nil || !bytes.Equal(once, twice) {
			t.Fatalf("%s became %s, then %s, %v", text, once, twice, err)
		}
	})
}
