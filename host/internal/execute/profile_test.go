package execute_test

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/record"
)

func TestAModuleIsRefusedUnderTooLowAProfile(t *testing.T) {
	const opensFiles = "\x00asm\x01\x00\x00\x00" +
		"\x01\x07\x01\x60\x02\x7f\x7f\x01\x7f" + // the type (i32, i32) -> i32
		"\x02\x1e\x01\x10spanseal:host/v2\x09file_open\x00\x00"
	runtime := &execute.Runtime{Loader: plugin.NewLoader(nil, "")}
	defer runtime.Loader.Close()
	for name, source := range map[string]plugin.Source{
		"main":   {Module: []byte(opensFiles)},
		"linked": {Module: testkit.Module(t, "echo"), Links: []plugin.Link{{Name: "lib", Module: []byte(opensFiles)}}},
	} {
		recorded, blobs, err := plugin.Describe(name, source)
		if err != nil {
			t.Fatal(err)
		}
		load := func(profile int) error {
			descriptor := record.Descriptor{Profile: profile, Plugins: []record.Plugin{recorded}}
			_, err := runtime.Modules(t.Context(), descriptor, rules.Materials{Blobs: blob.FromMap(blobs)})
			return err
		}
		if low, high := load(1), load(2); low == nil || !strings.Contains(low.Error(), "needs sandbox profile 2") || high != nil {
			t.Errorf("%s: got %v under profile 1, and %v under 2", name, low, high)
		}
	}
}
