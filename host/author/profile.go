package author

import (
	"io"
	"maps"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/spanseal/spanseal/host/sandbox"
)

// WriteProfile writes the fuel of some traced calls as one profile, which go tool
// pprof opens. The samples of each have its name as their tag "call".
func WriteProfile(w io.Writer, traces map[string]*sandbox.Trace) error {
	// The mapping tells pprof that there is no program to look for names in.
	mapping := &profile.Mapping{ID: 1, File: "plugin", HasFunctions: true, HasFilenames: true, HasLineNumbers: true}
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "fuel", Unit: "count"}}, Mapping: []*profile.Mapping{mapping}}
	functions, locations := map[sandbox.Frame]*profile.Function{}, map[sandbox.Frame]*profile.Location{}

	functionOf := func(frame sandbox.Frame) *profile.Function {
		frame.Line = 0
		if functions[frame] == nil {
			functions[frame] = &profile.Function{ID: uint64(len(p.Function) + 1), Name: inert(frame.Function), Filename: inert(frame.File)}
			p.Function = append(p.Function, functions[frame])
		}
		return functions[frame]
	}
	locationOf := func(frame sandbox.Frame) *profile.Location {
		if locations[frame] == nil {
			line := profile.Line{Function: functionOf(frame), Line: int64(frame.Line)}
			locations[frame] = &profile.Location{ID: uint64(len(p.Location) + 1), Mapping: mapping, Line: []profile.Line{line}}
			p.Location = append(p.Location, locations[frame])
		}
		return locations[frame]
	}

	for _, name := range slices.Sorted(maps.Keys(traces)) {
		tags := map[string][]string{"call": {inert(name)}}
		for _, sample := range traces[name].Samples {
			written := &profile.Sample{Value: []int64{int64(sample.Fuel)}, Label: tags}
			for _, frame := range sample.Stack {
				written.Location = append(written.Location, locationOf(frame))
			}
			p.Sample = append(p.Sample, written)
		}
	}
	return p.Compact().Write(w)
}
