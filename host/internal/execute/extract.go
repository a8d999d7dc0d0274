package execute

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/record"
)

// DefaultExtractor is the plugin that reads a format which no other does.
const DefaultExtractor = "extract"

// Extractors turns files into text with the plugins that offer to. It is a
// corpus.Extractor.
type Extractors struct {
	byExtension map[string]extractor
}

type extractor struct {
	plugin   *plugin.Plugin
	function string
}

// Extractors returns those among the run's modules. Where two read one format,
// the first by name does, and the default last.
func (m *Modules) Extractors() Extractors {
	extractors := Extractors{map[string]extractor{}}
	for _, name := range slices.Sorted(maps.Keys(m.plugins)) {
		for _, function := range m.plugins[name].Contract.Description.Functions {
			for _, extension := range function.Extracts {
				if earlier, taken := extractors.byExtension[extension]; !taken || earlier.plugin.Record.Name == DefaultExtractor {
					extractors.byExtension[extension] = extractor{m.plugins[name], function.Name}
				}
			}
		}
	}
	return extractors
}

// Extensions lists the formats that some plugin reads.
func (e Extractors) Extensions() []string { return slices.Sorted(maps.Keys(e.byExtension)) }

// Identity is a digest of all that decides the text besides the file.
func (e Extractors) Identity() record.Digest {
	var identity []byte
	for _, extension := range e.Extensions() {
		x := e.byExtension[extension]
		identity = fmt.Appendf(identity, "%q %q %q %s\n", extension, x.plugin.Record.Name, x.function, x.plugin.Identity())
	}
	return record.Sum(identity)
}

// Extract makes one call, or takes it from the cache.
func (e Extractors) Extract(ctx context.Context, input abi.ExtractInput, file blob.Blob) (record.Call, abi.Result, error) {
	x, found := e.byExtension[input.Extension]
	if !found {
		return record.Call{}, abi.Result{}, fmt.Errorf("no plugin of the run extracts %q", input.Extension)
	}
	text, err := json.Marshal(input)
	if err != nil {
		return record.Call{}, abi.Result{}, err
	}
	derived, err := x.plugin.Derive(ctx, x.function, text, []blob.Blob{file})
	if err != nil {
		return record.Call{}, abi.Result{}, err
	}
	result := abi.Result{Output: derived.Output, Fuel: derived.Call.Fuel, Fault: derived.Call.Fault, Logs: derived.Call.Logs}
	for _, created := range derived.Created {
		data, err := blob.ReadAll(created)
		if err != nil {
			return record.Call{}, abi.Result{}, err
		}
		result.Blobs = append(result.Blobs, data)
	}
	return derived.Call, result, nil
}
