package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/jsondiff"
	"github.com/spanseal/spanseal/host/internal/yamljson"
	"github.com/spanseal/spanseal/host/record"
)

// ReadLock reads a lock. If there is none, the error is [fs.ErrNotExist].
func ReadLock(path string) (record.Lock, error) {
	data, err := readFile(path)
	if err != nil {
		return record.Lock{}, err
	}
	var lock record.Lock
	r := reading{name: path, data: data}
	if err := r.decode("lock", &lock); err != nil {
		// A later format may have other keys, so its number says more than they do.
		text, _ := yamljson.ToJSON(path, data)
		_ = json.Unmarshal(text, &lock)
		if lock.Format > record.LockFormat {
			return record.Lock{}, hint.Wrap(fmt.Errorf("%s has format %d, and this host reads format %d", path, lock.Format, record.LockFormat), "upgrade spanseal")
		}
		return record.Lock{}, hint.Wrap(err, "restore the file, or remove it and approve a new one with `spanseal lock`")
	}
	return lock, nil
}

// WriteLock replaces the lock at path, whole or not at all. Equal locks give
// equal bytes.
func WriteLock(path string, lock record.Lock) error {
	text, err := encodeLock(lock)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	// What is written must be readable, or every later command would fail.
	r := reading{name: path, data: text}
	if err := r.decode("lock", new(record.Lock)); err != nil {
		return err
	}
	return replaceFile(path, text)
}

// LockDigest returns the digest of the file that [WriteLock] writes.
func LockDigest(lock record.Lock) (record.Digest, error) {
	text, err := encodeLock(lock)
	return record.Sum(text), err
}

func encodeLock(lock record.Lock) ([]byte, error) {
	presets := map[string]record.LockedPreset{}
	for name, preset := range lock.Presets {
		preset.Plugins = slices.SortedFunc(slices.Values(preset.Plugins), func(a, b record.Plugin) int { return cmp.Compare(a.Name, b.Name) })
		presets[name] = preset
	}
	lock.Format, lock.Presets = record.LockFormat, presets
	text, err := json.Marshal(lock, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

// LockChanges lists how a lock differs from an earlier one. It compares part by
// part, and plugins by name, so that one change cannot crowd out another.
func LockChanges(earlier, later record.Lock) (changes []record.Difference) {
	was, is := lockParts(earlier, later), lockParts(later, earlier)
	places := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
	slices.Sort(places)
	for _, place := range slices.Compact(places) {
		for _, change := range jsondiff.Models(was[place], is[place]) {
			change.Pointer = place + change.Pointer
			switch {
			case was[place] == nil:
				change.Want = ""
			case is[place] == nil:
				change.Got = ""
			}
			changes = append(changes, change)
		}
	}
	return changes
}

func lockParts(lock, other record.Lock) map[string]any {
	parts := map[string]any{"/profile": lock.Profile}
	for name, pin := range lock.Plugins {
		parts["/plugins/"+name] = pin
	}
	for name, filter := range lock.Corpora {
		// A corpus without globs may come and go.
		if filter.Narrows() {
			parts["/corpora/"+name] = filter
		}
	}
	for name, pin := range lock.Servers {
		parts["/servers/"+name] = pin.Server
		for tool, described := range pin.Tools {
			parts[string(jsontext.Pointer("/servers/"+name+"/tools").AppendToken(tool))] = described
		}
	}
	for name, preset := range lock.Presets {
		at := "/presets/" + name
		parts[at+"/workflow"], parts[at+"/budget"] = preset.Workflow, preset.Budget
		// The default preset has every plugin with settings, so a preset that has
		// come or gone need not repeat them.
		if _, shared := other.Presets[name]; !shared && len(other.Presets) > 0 {
			continue
		}
		for _, plugin := range preset.Plugins {
			if plugin.Kind == record.PluginMCP {
				continue // it follows from its pin
			}
			at := at + "/plugins/" + plugin.Name
			parts[at+"/config"], parts[at+"/limits"], parts[at+"/grants"] = plugin.Config, plugin.Limits, plugin.Grants
			if plugin.Command != nil {
				parts[at+"/command"] = plugin.Command
			}
			for file, digest := range plugin.Files {
				parts[at+"/files/"+file] = digest
			}
			// Code that is as its pin has it would only repeat the pin's change.
			if len(lock.Plugins[plugin.Name].Differences(plugin)) > 0 {
				parts[at] = record.LockPlugin(record.PluginSource{}, plugin)
			}
		}
	}
	return parts
}

// Lock reads the project's lock; it is the zero value if there is none.
func (p *Project) Lock() (record.Lock, error) {
	lock, err := ReadLock(p.LockPath())
	if errors.Is(err, fs.ErrNotExist) {
		return record.Lock{}, nil
	}
	return lock, err
}
