package plugin

import (
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/record"
)

func TestFilesAreMappedOnce(t *testing.T) {
	recorded, blobs, err := Describe("p", Source{Module: testkit.Module(t, "file")})
	if err != nil {
		t.Fatal(err)
	}
	recorded.Files = map[string]record.Digest{}
	for _, name := range []string{"a", "b", "c", "d"} {
		recorded.Files[name] = blobs.Add([]byte(name))
	}
	loader := NewLoader(nil, "") // loading compiles nothing
	defer loader.Close()
	for range 20 {
		if _, err := loader.LoadDescribed(t.Context(), recorded, blobs); err != nil {
			t.Fatal(err)
		}
	}
	if mappings := loader.mappings.Load(); mappings != 1 {
		t.Errorf("they were mapped %d times", mappings)
	}
}
