package execute

import (
	"context"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Trace makes one call of a verified run again, offline, to see what it did. The
// call must be a module's, and must have given result.
func (r *Runtime) Trace(ctx context.Context, run *record.Run, materials rules.Materials, request Request, result abi.Result, profile bool) (*sandbox.Trace, error) {
	modules, err := r.Modules(ctx, run.Meta.Descriptor, materials)
	if err != nil {
		return nil, err
	}
	for _, event := range run.Trace.Events {
		if use := event.Index; use != nil && use.Retriever == request.Call.Function {
			if request.Index, err = modules.indexAs(ctx, use.Retriever, use.Provenance); err != nil {
				return nil, err
			}
		}
	}
	call, err := modules.callFor(request)
	if err != nil {
		return nil, err
	}
	return modules.plugins[request.Call.Function.Plugin()].Trace(ctx, call, result, profile)
}

// indexAs returns the index that a run recorded, which it does not keep.
func (m *Modules) indexAs(ctx context.Context, retriever record.Ref, provenance record.Digest) (*Index, error) {
	encoded, err := blob.Reader(m.materials.Blobs).ReadBlob(provenance)
	if err != nil {
		return nil, err
	}
	var recorded record.IndexProvenance
	if err := record.Unmarshal(encoded, &recorded); err != nil {
		return nil, err
	}
	return m.Index(ctx, retriever, recorded.Chunking)
}
