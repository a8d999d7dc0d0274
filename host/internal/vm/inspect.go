package vm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/memory"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// elementSize is the bytes that an element of a table takes.
const elementSize = 8

// Exports is what a module offers its callers.
type Exports struct {
	// Functions can be called, and are sorted. A command has CommandFunction.
	Functions []string
	// Command says that the module is a WASI command and offers nothing else.
	Command bool
}

// Inspect lists a module's exports without compiling it. It refuses a module
// that imports what neither the host nor a link of one of these names provides.
func Inspect(module []byte, links ...string) (Exports, error) {
	m, err := examine("", Code{Bytes: module}, links)
	if err != nil {
		return Exports{}, err
	}
	return m.exports(), nil
}

func (o *traits) exports() Exports {
	return Exports{o.functions, slices.Equal(o.functions, []string{CommandFunction})}
}

// DescriptionOf returns the description that a module carries, or else the one
// given from outside, which may be nil. It refuses two that differ.
func DescriptionOf(module, outside []byte) ([]byte, error) {
	own, err := wasm.CustomSection(module, abi.DescriptionSection)
	switch {
	case err != nil:
		return nil, err
	case own == nil:
		return outside, nil
	case outside != nil && !bytes.Equal(own, outside):
		return nil, hint.Wrap(errors.New("the module carries a description, and was given another"), `remove the plugin's "description"`)
	}
	return own, nil
}

// module is one of a plugin's modules, before it is compiled.
type module struct {
	Code
	traits
	imports []wasm.Import
	marks   rewrite.Marks
}

// traits are the facts about a module that are needed to run it.
type traits struct {
	name string // of a link
	// functions can be called by the host, after initialisers have been.
	functions, initialisers []string
	// stranded are the exports of a Go module that was built as a command. They
	// cannot be called, since only its main function starts Go's runtime.
	stranded  []string
	hasMemory bool
	// memory and tables are the bytes that an instance starts with.
	memory, tables uint64
	// holdsReferences says that a mutable global refers to a function, which
	// means nothing in another instance.
	holdsReferences bool
}

// blame says which link an error is about.
func (o *traits) blame(err error) error {
	if o.name == "" {
		return err
	}
	return fmt.Errorf("linked module %q: %w", o.name, err)
}

func examine(name string, code Code, links []string) (module, error) {
	m := module{Code: code, traits: traits{name: name}}
	decoded, err := wasm.Interface(code.Bytes)
	if err != nil {
		return m, m.blame(err)
	}
	for _, wanted := range decoded.Imports {
		if err := checkImport(wanted, links); err != nil {
			return m, m.blame(err)
		}
	}
	m.imports = decoded.Imports
	for _, limits := range decoded.Memories {
		m.hasMemory, m.memory = true, uint64(limits.Min)*memory.PageSize
	}
	for _, limits := range decoded.Tables {
		m.tables += elementSize * uint64(limits.Min)
	}
	m.holdsReferences = slices.ContainsFunc(decoded.Globals, func(g wasm.Global) bool {
		return g.Mutable && g.Type == wasm.FuncRef
	})
	m.findEntries(decoded)
	return m, nil
}

// The exports that prepare a language's runtime.
const (
	reactorInit  = "_initialize"
	constructors = "__wasm_call_ctors"
	haskellInit  = "hs_init"
)

// findEntries sorts the exports into initialisers and functions, as Extism does.
func (m *module) findEntries(decoded *wasm.Module) {
	signatures := map[string]string{}
	for _, export := range decoded.Exports {
		if export.Kind != wasm.KindFunction || int(export.Index) < decoded.ImportedFunctions {
			continue
		}
		signature := spell(export.Signature)
		signatures[export.Name] = signature
		if takesNothing(signature) && !isPlumbing(export.Name) {
			m.functions = append(m.functions, export.Name)
		}
	}
	slices.Sort(m.functions)

	switch {
	case takesNothing(signatures[reactorInit]):
		m.initialisers = []string{reactorInit}
	case takesNothing(signatures[constructors]):
		m.initialisers = []string{constructors}
	}
	if signatures[haskellInit] == "ii:" {
		m.initialisers = append(m.initialisers, haskellInit)
	}
	if len(m.initialisers) == 0 && slices.Contains(m.functions, CommandFunction) && builtByGo(m.Bytes) {
		m.stranded, m.functions = m.functions, []string{CommandFunction}
	}
}

// takesNothing reports whether a function has no parameters, and gives at most a status.
func takesNothing(signature string) bool {
	return signature == ":" || signature == ":i" || signature == ":I"
}

// isPlumbing reports whether a compiler, not the author, exports this name.
func isPlumbing(name string) bool {
	return name == reactorInit || name == "hs_exit" ||
		strings.HasPrefix(name, "__") || strings.HasPrefix(name, "asyncify_")
}

func builtByGo(module []byte) bool {
	producers, _ := wasm.CustomSection(module, "producers") // the rewriter reports a malformed module
	return strings.Contains(string(producers), "Go cmd/compile")
}

// checkCallable says why the host cannot call a function.
func (o *traits) checkCallable(function string) error {
	switch {
	case slices.Contains(o.functions, function):
		return nil
	case slices.Contains(o.stranded, function):
		return hint.Wrap(fmt.Errorf("%q cannot be called in a Go module built without -buildmode=c-shared", function),
			"build it with -buildmode=c-shared, or call %s to run it as a command", CommandFunction)
	}
	return hint.Wrap(fmt.Errorf("the module exports no function %q that takes no parameters", function),
		"call one of %q", o.functions)
}
