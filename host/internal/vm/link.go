package vm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// maxLinks bounds the total, since the other load limits apply to each module alone.
const maxLinks = 64

func checkImport(wanted wasm.Import, links []string) error {
	subject := fmt.Sprintf("the module imports the %s %q from %q", wanted.Kind, wanted.Name, wanted.Module)
	refuse := func(cause, fix string, args ...any) error {
		return hint.Wrap(fmt.Errorf("%s, %s", subject, cause), fix, args...)
	}
	offered, isHost := hostInterface()[wanted.Module]
	signature, found := offered[wanted.Name]
	switch {
	case wanted.Kind == wasm.KindTag && !isHost && slices.Contains(links, wanted.Module):
		return nil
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
		"link a module named %q that exports it: under the plugin's links in spanseal.yaml, or with Config.Links; or remove the import, since a host's own functions could not be replayed", wanted.Module)
}

// link examines a plugin's modules, and orders them so that each comes after
// those that it imports. The main module is last.
func link(plugin Plugin) ([]module, error) {
	if len(plugin.Links) > maxLinks {
		return nil, hint.Wrap(fmt.Errorf("%d modules are linked, and the limit is %d", len(plugin.Links), maxLinks), "merge some of them")
	}
	var names []string
	for _, l := range plugin.Links {
		if IsHostModule(l.Name) || l.Name == "" || strings.HasPrefix(l.Name, "spanseal:") || slices.Contains(names, l.Name) {
			return nil, hint.Wrap(fmt.Errorf("a linked module cannot be named %q", l.Name), "give each link a name of its own")
		}
		names = append(names, l.Name)
	}
	var waiting, ordered []module
	for _, l := range plugin.Links {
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
	main, err := examine("", plugin.Module, names)
	if err != nil {
		return nil, err
	}
	return append(ordered, main), nil
}

func (m module) needs(other module) bool {
	return slices.ContainsFunc(m.imports, func(wanted wasm.Import) bool { return wanted.Module == other.name })
}
