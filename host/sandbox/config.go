package sandbox

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm"
)

// Config is all that stays the same from one call of a plugin to the next. The
// zero value grants nothing, and has the default limits.
type Config struct {
	// Values are what the plugin reads with Extism's config_get.
	Values map[string]string
	// Description is the JSON of an [abi.Description], for a module that carries
	// none. Its schemas are checked on Values, and on each input and output.
	Description []byte

	// Command, if set, gives a WASI command its arguments and variables, and each
	// call a scratch folder at /, in memory. See [Plugin.Run].
	Command *abi.Command

	// Limits bound each call. A limit that is zero has its default, unless
	// ExactLimits is set.
	Limits      abi.Limits
	ExactLimits bool

	// Grants say what the plugin may reach. Folders are granted below.
	Grants abi.Grants
	// Secrets holds the values of the granted secrets, by name. The plugin never
	// sees them: they are filled into its requests and removed from the replies.
	Secrets map[string]string
	// Folders are what the plugin may read, by the absolute path at which it sees
	// each. They must not change, and their files must implement [io.ReaderAt].
	Folders map[string]fs.FS

	// Files are named bytes, such as a model's weights, that the plugin reads as
	// blobs. They are read in place, so they may be mapped from disk, and must not
	// change until the plugin is closed. They count towards neither fuel nor memory.
	Files map[string][]byte

	// Links are further modules, whose functions the plugin imports.
	Links []Link
}

// Link is a module that others import from under Name. It runs in the same
// sandbox as they do, on the same fuel.
type Link struct {
	Name string
	Wasm []byte
}

// DefaultLimits returns the limits of a plugin that sets none.
func DefaultLimits() abi.Limits { return vm.DefaultLimits() }

func (c Config) contract(module vm.Code) (*contract.Contract, error) {
	description, err := vm.DescriptionOf(module.Bytes, c.Description)
	if err != nil {
		return nil, err
	}
	return contract.Of(description, c.Command)
}

// forVM checks the config, and returns it in the form that is run.
func (c Config) forVM(module vm.Code, terms *contract.Contract) (vm.Plugin, error) {
	if len(c.Grants.Folders) > 0 {
		return vm.Plugin{}, hint.Wrap(errors.New("a folder is granted without its files"), "put it in Config.Folders instead")
	}
	if err := vm.CheckCommand(c.Command); err != nil {
		return vm.Plugin{}, err
	}
	plugin := vm.Plugin{
		Module: module, Config: c.Values, Limits: c.Limits, Files: c.Files,
		Command: c.Command, HyperMCP: terms.Description.Interface == abi.HyperMCP,
	}
	if !c.ExactLimits {
		plugin.Limits = vm.WithDefaults(c.Limits)
	}
	for _, link := range c.Links {
		plugin.Links = append(plugin.Links, vm.Link{Name: link.Name, Code: vm.Code{Bytes: link.Wasm}})
	}
	grants := c.Grants
	for _, path := range slices.Sorted(maps.Keys(c.Folders)) {
		if c.Folders[path] == nil {
			return vm.Plugin{}, errors.New("the folder at " + path + " is nil")
		}
		plugin.Mounts = append(plugin.Mounts, vm.Mount{Path: path, FS: c.Folders[path]})
		grants.Folders = append(grants.Folders, abi.FolderGrant{Mount: path})
	}
	return plugin, effects.CheckGrants(grants)
}
