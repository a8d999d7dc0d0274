package workspace

import (
	"context"
	"maps"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/jsondiff"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/record"
)

// Upgrade is how a plugin differs from its earlier pin.
type Upgrade struct {
	From record.LockedPlugin `json:"from"`
	// Compared is false if the earlier code could not be had, so that the rest
	// is unknown.
	Compared bool `json:"compared"`
	// Functions and Capabilities are those that have come and gone.
	Functions    Turnover `json:"functions"`
	Capabilities Turnover `json:"capabilities"`
	// Changes are those in the licence, in the config's schema, and in the kinds
	// and schemas of the functions that stay. Want is the earlier value.
	Changes []record.Difference `json:"changes"`
}

// Turnover is the change in a set of names.
type Turnover struct {
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
}

func turnover(was, is []string) Turnover {
	without := func(all, some []string) []string {
		return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(some, name) })
	}
	return Turnover{without(is, was), without(was, is)}
}

func compare(ctx context.Context, plugins *plugin.Catalog, entry project.Plugin, pin record.LockedPlugin, now *contract.Contract, offered []abi.Function) *Upgrade {
	upgrade := &Upgrade{From: pin}
	code, ok := plugins.Recall(ctx, entry, pin)
	if !ok {
		return upgrade
	}
	code.Command = entry.Command
	terms, _, err := plugin.Interface(code)
	if err != nil {
		return upgrade
	}
	was, is := byName(terms.Functions()), byName(offered)
	earlier, later := terms.Description, now.Description
	upgrade.Compared = true
	upgrade.Functions = turnover(slices.Sorted(maps.Keys(was)), slices.Sorted(maps.Keys(is)))
	upgrade.Capabilities = turnover(record.Capabilities(earlier.Wants), record.Capabilities(later.Wants))
	upgrade.note("/license", earlier.License, later.License)
	upgrade.note("/config", earlier.Config, later.Config)
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if function, stays := is[name]; stays {
			upgrade.note("/functions/"+name, was[name], function)
		}
	}
	return upgrade
}

func (u *Upgrade) note(place string, was, is any) {
	for _, change := range jsondiff.Models(was, is) {
		change.Pointer = place + change.Pointer
		u.Changes = append(u.Changes, change)
	}
}

func byName(functions []abi.Function) map[string]abi.Function {
	named := map[string]abi.Function{}
	for _, function := range functions {
		named[function.Name] = function
	}
	return named
}
