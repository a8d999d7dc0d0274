package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/sandbox/memory"
	"github.com/spanseal/spanseal/host/internal/sandbox/wasm"
)

const (
	// elementSize is the bytes that an element of a table takes.
	elementSize = 8
	// maxLinks bounds what the load limits leave open by holding for each module.
	maxLinks = 64
)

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
	return Exports{m.functions, slices.Equal(m.functions, []string{CommandFunction})}, nil
}

// module is a guest before it is compiled.
type module struct {
	Code
	outline
	imports []wasm.Import
}

// outline is what running a module needs to know of it.
type outline struct {
	name string // of a link
	// functions can be called by the host, after initialisers have been.
	functions, initialisers []string
	// stranded are a Go program's exports, which need a runtime that only its
	// main function starts.
	stranded  []string
	hasMemory bool
	// memory and tables are the bytes that an instance starts with.
	memory, tables uint64
	// holdsReferences says that a mutable global refers to a function, which
	// means nothing in another instance.
	holdsReferences bool
}

// blame says which link an error is about.
func (o *outline) blame(err error) error {
	if o.name == "" {
		return err
	}
	return fmt.Errorf("linked module %q: %w", o.name, err)
}

func examine(name string, code Code, links []string) (module, error) {
	m := module{Code: code, outline: outline{name: name}}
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

// isPlumbing reports whether a toolchain, not the author, exports this name.
func isPlumbing(name string) bool {
	return name == reactorInit || name == "hs_exit" ||
		strings.HasPrefix(name, "__") || strings.HasPrefix(name, "asyncify_")
}

func builtByGo(module []byte) bool {
	producers, _ := wasm.CustomSection(module, "producers") // the rewriter reports a malformed module
	return strings.Contains(string(producers), "Go cmd/compile")
}

// checkCallable says why the host cannot call a function.
func (o *outline) checkCallable(function string) error {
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

func checkImport(wanted wasm.Import, links []string) error {
	subject := fmt.Sprintf("the module imports the %s %q from %q", wanted.Kind, wanted.Name, wanted.Module)
	refuse := func(cause, fix string, args ...any) error {
		return hint.Wrap(fmt.Errorf("%s, %s", subject, cause), fix, args...)
	}
	offered, isHost := hostInterface()[wanted.Module]
	signature, found := offered[wanted.Name]
	switch {
	case wanted.Kind != wasm.KindFunction:
		return refuse("but only functions can be imported", "build it so that it defines its own %s", wanted.Kind)
	case found && signature == spell(wanted.Signature), !isHost && slices.Contains(links, wanted.Module):
		return nil
	case found:
		return refuse("but as "+wanted.Signature.String(), "declare it as %s", parse(signature))
	case isHost:
		return refuse("which has no such function", "remove the import, or build with a kit for version %d of the ABI", abi.Version)
	case wanted.Module == "env" && strings.HasPrefix(wanted.Name, "extism_"):
		return refuse("as plugins did before Extism 1.0", "build it again with a current Extism kit")
	case wanted.Module == "gojs":
		return refuse("which only a browser provides", "build it with GOOS=wasip1")
	}
	return refuse("which the host does not provide",
		"link a module named %q that exports it, or remove the import: a host's own functions could not be replayed", wanted.Module)
}

// link examines a program's modules, and orders them so that each comes after
// those that it imports. The main module is last.
func link(program Program) ([]module, error) {
	if len(program.Links) > maxLinks {
		return nil, hint.Wrap(fmt.Errorf("%d modules are linked, and the limit is %d", len(program.Links), maxLinks), "merge some of them")
	}
	var names []string
	for _, l := range program.Links {
		if _, isHost := hostInterface()[l.Name]; isHost || l.Name == "" ||
			strings.HasPrefix(l.Name, "spanseal:") || slices.Contains(names, l.Name) {
			return nil, hint.Wrap(fmt.Errorf("a linked module cannot be named %q", l.Name), "give each link a name of its own")
		}
		names = append(names, l.Name)
	}
	var waiting, ordered []module
	for _, l := range program.Links {
		m, err := examine(l.Name, l.Code, names)
		if err != nil {
			return nil, err
		}
		waiting = append(waiting, m)
	}
	for len(waiting) > 0 {
		next := slices.IndexFunc(waiting, func(m module) bool { return !slices.ContainsFunc(waiting, m.needs) })
		if next < 0 {
			return nil, hint.Wrap(fmt.Errorf("linked module %q depends on a cycle of imports", waiting[0].name),
				"merge the modules that import each other")
		}
		ordered = append(ordered, waiting[next])
		waiting = slices.Delete(waiting, next, next+1)
	}
	main, err := examine("", program.Module, names)
	if err != nil {
		return nil, err
	}
	return append(ordered, main), nil
}

func (m module) needs(other module) bool {
	return slices.ContainsFunc(m.imports, func(wanted wasm.Import) bool { return wanted.Module == other.name })
}
