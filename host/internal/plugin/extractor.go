package plugin

import (
	"context"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/builds"
)

// FirstPartyExtractors returns, by name, the extensions that each of this
// program's own extractors reads. It unpacks no module. Do not change the result.
var FirstPartyExtractors = sync.OnceValue(func() map[string][]string {
	extractors := map[string][]string{}
	for _, name := range builds.Names() {
		var description abi.Description
		// A build that is damaged is reported by whoever resolves it.
		text, _ := vm.DescriptionOf(builds.Named(name).Interface, nil)
		_ = json.Unmarshal(text, &description)
		for _, function := range description.Functions {
			if len(function.Extracts) > 0 {
				extractors[name] = append(extractors[name], function.Extracts...)
			}
		}
	}
	return extractors
})

// Extractors returns the plugin's functions that turn files into text.
func (p *Plugin) Extractors() (extractors []*corpus.Extractor) {
	for _, function := range p.Contract.Description.Functions {
		if len(function.Extracts) == 0 {
			continue
		}
		extractors = append(extractors, &corpus.Extractor{
			Function: record.NewRef(p.Record.Name, function.Name), Extensions: function.Extracts, Identity: p.identity,
			Call: func(ctx context.Context, request corpus.Request) (record.Call, abi.Result, error) {
				return p.extract(ctx, function.Name, request)
			},
		})
	}
	return extractors
}

func (p *Plugin) extract(ctx context.Context, function string, request corpus.Request) (record.Call, abi.Result, error) {
	input, err := json.Marshal(request.Input)
	if err != nil {
		return record.Call{}, abi.Result{}, err
	}
	blobs := append([]blob.Blob{request.File}, request.Links...)
	if !request.Cheap {
		derived, err := p.Derive(ctx, function, input, blobs)
		if err != nil {
			return record.Call{}, abi.Result{}, err
		}
		// The cache may have lost its files since.
		if result, err := derived.whole(); err == nil {
			return derived.Call, result, nil
		}
	}
	call, asked, payloads := p.pureCall(function, input, blobs)
	result, err := p.Call(ctx, call)
	return asked.WithResult(result, payloads), result, err
}

// whole returns the result with its blobs in memory.
func (d Derived) whole() (abi.Result, error) {
	result := abi.Result{Output: d.Output, Fuel: d.Call.Fuel, Fault: d.Call.Fault, Logs: d.Call.Logs}
	for _, created := range d.Created {
		data, err := blob.ReadAll(created)
		if err != nil {
			return abi.Result{}, err
		}
		result.Blobs = append(result.Blobs, data)
	}
	return result, nil
}
