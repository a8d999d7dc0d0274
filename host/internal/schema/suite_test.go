package schema_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/schema"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

type suiteGroup struct {
	Description string         `json:"description"`
	Schema      jsontext.Value `json:"schema"`
	Tests       []struct {
		Description string         `json:"description"`
		Data        jsontext.Value `json:"data"`
		Valid       bool           `json:"valid"`
	} `json:"tests"`
}

func TestJSONSchemaSuite(t *testing.T) {
	root := testkit.Data(t, "json-schema-test-suite")
	for _, draft := range []string{"draft7", "draft2020-12"} {
		files, _ := filepath.Glob(filepath.Join(root, draft, "*.json"))
		for _, optional := range []string{"bignum", "float-overflow", "non-bmp-regex", "id", "unknownKeyword"} {
			files = append(files, filepath.Join(root, draft, "optional", optional+".json"))
		}
		passed, refused := 0, 0
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var groups []suiteGroup
			if err := json.Unmarshal(text, &groups); err != nil {
				t.Fatal(err)
			}
			for _, group := range groups {
				name := draft + "/" + filepath.Base(file) + ": " + group.Description
				compiled, err := schema.Compile(declared(group.Schema, draft))
				if err != nil {
					if !strings.Contains(err.Error(), "leaves the schema") || !bytes.Contains(group.Schema, []byte("localhost:1234")) {
						t.Errorf("%s: %v", name, err)
					}
					refused += len(group.Tests)
					continue
				}
				for _, test := range group.Tests {
					if err := compiled.Validate(test.Data); (err == nil) != test.Valid {
						t.Errorf("%s: %s: want valid=%t, got %v", name, test.Description, test.Valid, err)
						continue
					}
					passed++
				}
			}
		}
		t.Logf("%s: %d cases pass, and %d are refused for an outside reference", draft, passed, refused)
	}
}

// declared names the draft, which the suite's draft 7 schemas leave unsaid.
func declared(doc []byte, draft string) []byte {
	var members map[string]jsontext.Value
	if draft != "draft7" || json.Unmarshal(doc, &members) != nil || members["$schema"] != nil {
		return doc
	}
	members["$schema"] = jsontext.Value(`"http://json-schema.org/draft-07/schema#"`)
	doc, _ = json.Marshal(members)
	return doc
}
