package author

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/sandbox"
)

// TestOptions configure [Test].
type TestOptions struct {
	// Only, if set, runs just the cases that have it in their names.
	Only string
	// Record, if set, first performs each case's effects for real, and keeps
	// them in recordings.json.
	Record *Recording
	// Links gives the file of each of [Module.Links].
	Links map[string]string
	// Profile gives every outcome a trace, with where its fuel went.
	Profile bool
	// CacheDir keeps compiled code. The default is the host's.
	CacheDir string
}

// Report is what became of a plugin's cases.
type Report struct {
	Module *Module   `json:"module"`
	Cases  []Outcome `json:"cases"`
	Failed int       `json:"failed"`
}

// Outcome is what became of one case. It passed if it has no problems.
type Outcome struct {
	Name string `json:"name"`
	// Place is the file and line of the case.
	Place    string    `json:"place"`
	Problems []string  `json:"problems"`
	Fuel     uint64    `json:"fuel"`
	Logs     []abi.Log `json:"logs"`
	// Recorded counts the effects that were performed for real.
	Recorded int `json:"recorded"`
	// OnExtism says that stock Extism ran the case too.
	OnExtism bool `json:"on_extism"`
	// Trace is there with [TestOptions.Profile], or if the case failed by a crash.
	Trace *sandbox.Trace `json:"trace,omitzero"`
}

// Traces returns those of the cases, by name, for [WriteProfile].
func (r *Report) Traces() map[string]*sandbox.Trace {
	traces := map[string]*sandbox.Trace{}
	for _, outcome := range r.Cases {
		if outcome.Trace != nil {
			traces[outcome.Name] = outcome.Trace
		}
	}
	return traces
}

// Test runs the cases in dir on a module that this package returned. Beside
// what each expects, it checks the schemas, that a repeated call and one on a
// fresh instance give the same result and fuel, and that a portable plugin gives
// the same output on stock Extism. An error means that the cases could not be run.
func Test(ctx context.Context, dir string, module *Module, options TestOptions) (*Report, error) {
	cases, err := readCases(dir)
	if err != nil {
		return nil, err
	}
	b, err := newBench(ctx, dir, module, options)
	if err != nil {
		return nil, err
	}
	defer b.close(ctx)

	report := &Report{Module: module}
	for _, c := range cases {
		if !strings.Contains(c.Name, options.Only) {
			continue
		}
		outcome, err := b.try(ctx, c)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err != nil {
			outcome.Problems = append(outcome.Problems, withHint(err))
		}
		if len(outcome.Problems) > 0 {
			report.Failed++
		}
		report.Cases = append(report.Cases, outcome)
	}
	if len(report.Cases) == 0 {
		return nil, fmt.Errorf("no case has %q in its name", options.Only)
	}
	if options.Record != nil {
		return report, b.recorded.write(dir, cases)
	}
	return report, nil
}

func withHint(err error) string {
	if fix := hint.Of(err); fix != "" {
		return err.Error() + "; " + fix
	}
	return err.Error()
}

// bench is what the cases of one module share.
type bench struct {
	module *Module
	links  []plugin.Link
	engine *sandbox.Engine
	// loader has the instances that every case uses, one after another.
	loader   *plugin.Loader
	extism   stockExtism
	recorded recordings
	// live is nil unless effects are being recorded.
	live    *abi.Grants
	profile bool
}

func newBench(ctx context.Context, dir string, module *Module, options TestOptions) (b *bench, err error) {
	if module == nil || module.code == nil {
		return nil, errors.New("the module must come from Build, Rebuild, Pack or Inspect")
	}
	b = &bench{module: module, extism: stockExtism{code: module.code}, profile: options.Profile}
	linked := plugin.Source{Module: module.code}
	if err := linked.AddLinks(options.Links); err != nil {
		return nil, err
	}
	b.links = linked.Links
	if b.recorded, err = readRecordings(dir); err != nil {
		return nil, err
	}
	if options.Record != nil {
		grants, err := options.Record.grants()
		if err != nil {
			return nil, err
		}
		b.live = &grants
	}
	cache, err := disk.FindCache(options.CacheDir)
	if err != nil {
		return nil, err
	}
	if b.engine, err = sandbox.New(ctx, sandbox.Options{CacheDir: filepath.Join(cache, "code")}); err != nil {
		return nil, err
	}
	b.loader = plugin.NewLoader(b.engine, "")
	return b, nil
}

func (b *bench) close(ctx context.Context) {
	b.extism.close(ctx)
	b.loader.Close()
	_ = b.engine.Close() // it only frees memory
}
