package rewrite

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// Rewrite returns the deterministic form of a module that is linked with no other.
func Rewrite(original []byte) (*Module, error) { return Options{}.Rewrite(original) }

// Rewrite returns the deterministic form of a module.
func (o Options) Rewrite(original []byte) (*Module, error) {
	usage, err := wasm.Survey(original)
	if err != nil {
		return nil, err
	}
	decoded, err := wasm.Decode(usage.WithoutExnRefs(original))
	if err != nil {
		return nil, err
	}
	if err := checkNames(decoded); err != nil {
		return nil, err
	}
	l := newLayout(decoded)
	if o.Marks != NoMarks {
		l.addMarks(&marking{few: o.Marks == FewMarks, module: int64(o.Number), hasLines: wasm.HasLines(original)})
	}
	if o.Unwinds || usage.Exceptions {
		l.importExceptions()
	}
	l.define(usage, o.Number)
	code, found, err := l.code()
	if err != nil {
		return nil, err
	}
	result := &Module{HasStart: l.HasStart, Unwinds: l.exceptions != nil, Resettable: !found.changesTables}
	for index, table := range l.Tables {
		if found.grown>>index&1 != 0 {
			most := uint32(wasm.MaxTableSize)
			if table.HasMax {
				most = min(most, max(table.Max, table.Min))
			}
			result.TableGrowth += uint64(most - table.Min)
		}
	}
	for index, global := range l.Globals {
		if global.Mutable && index >= l.ImportedGlobals {
			result.Globals = append(result.Globals, globalExport(index))
			result.Resettable = result.Resettable && global.Type != wasm.V128
		}
	}
	if l.chains != nil {
		result.Globals = append(result.Globals, ChainExport)
	}

	result.Binary = l.assemble(code)
	return result, nil
}

// assemble puts the sections together, in one allocation.
func (l *layout) assemble(code [][]byte) []byte {
	sections, size := map[wasm.SectionID][][]byte{wasm.SectionCode: code}, 0
	for _, id := range wasm.SectionOrder {
		if id != wasm.SectionCode {
			if content := l.section(id); content != nil {
				sections[id] = [][]byte{content}
			}
		}
		for _, part := range sections[id] {
			size += len(part) + binary.MaxVarintLen64
		}
	}
	module := append(make([]byte, 0, len(wasm.Header)+size), wasm.Header...)
	for _, id := range wasm.SectionOrder {
		if sections[id] != nil {
			module = wasm.AppendSection(module, id, sections[id]...)
		}
	}
	return module
}

func globalExport(index int) string { return exportPrefix + "global/" + strconv.Itoa(index) }

// checkNames keeps a plugin from reaching the meter by name. The decoder has
// already kept it from doing so by index.
func checkNames(m *wasm.Module) error {
	const advice = "rename it; if the module has been rewritten already, give the original"
	for _, entry := range m.Imports {
		if entry.Module == MeterModule || entry.Module == ExceptionModule {
			return hint.Wrap(fmt.Errorf("the module imports from %q, which is reserved", entry.Module), advice)
		}
	}
	for _, entry := range m.Exports {
		if strings.HasPrefix(entry.Name, exportPrefix) {
			return hint.Wrap(fmt.Errorf("the module exports %q, which is reserved", entry.Name), advice)
		}
	}
	return nil
}

// code rewrites the bodies on all cores, and returns the code section in parts.
func (l *layout) code() (parts [][]byte, found findings, err error) {
	shares := l.shareBodies()
	writers := make([]functionWriter, len(shares))
	errs := make([]error, len(shares))
	var group sync.WaitGroup
	for i, share := range shares {
		group.Go(func() {
			writers[i] = functionWriter{layout: l, section: make([]byte, 0, share.size*7/4)}
			for body := share.first; body < share.end && errs[i] == nil; body++ {
				errs[i] = writers[i].function(body)
			}
		})
	}
	group.Wait()

	parts = [][]byte{binary.AppendUvarint(nil, uint64(len(l.Bodies)+len(l.helpers)))}
	for i := range writers {
		if errs[i] != nil {
			return nil, found, errs[i]
		}
		parts = append(parts, writers[i].section)
		found.changesTables = found.changesTables || writers[i].changesTables
		found.grown |= writers[i].grown
		found.referenced = append(found.referenced, writers[i].referenced...)
	}
	if len(found.referenced) > 0 && l.references == nil {
		// Few modules use ref.func, so only those pay for a second pass.
		slices.Sort(found.referenced)
		l.references = slices.Compact(found.referenced)
		return l.code()
	}
	return append(parts, l.helperBodies()), found, nil
}

// share is a run of bodies that one core rewrites.
type share struct{ first, end, size int }

func (l *layout) shareBodies() []share {
	const worthACore = 64 << 10
	most := max(len(l.Section(wasm.SectionCode))/runtime.GOMAXPROCS(0), worthACore)
	shares := []share{{}}
	for i, body := range l.Bodies {
		if shares[len(shares)-1].size > most {
			shares = append(shares, share{first: i})
		}
		last := &shares[len(shares)-1]
		last.end, last.size = i+1, last.size+body.Size()
	}
	return shares
}
