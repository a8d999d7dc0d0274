package project

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/hint"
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
		if _ = json.Unmarshal(text, &lock); lock.Format > record.LockFormat {
			return record.Lock{}, hint.Wrap(fmt.Errorf("%s has format %d, and this host reads format %d", path, lock.Format, record.LockFormat), "upgrade spanseal")
		}
		return record.Lock{}, hint.Wrap(err, "restore the file, or remove it and approve a new one with `spanseal lock`")
	}
	return lock, nil
}

// WriteLock replaces the lock at path, whole or not at all. Equal locks give
// equal bytes.
func WriteLock(path string, lock record.Lock) error {
	presets := map[string]record.LockedPreset{}
	for name, preset := range lock.Presets {
		preset.Plugins = slices.SortedFunc(slices.Values(preset.Plugins), func(a, b record.Plugin) int { return cmp.Compare(a.Name, b.Name) })
		presets[name] = preset
	}
	lock.Format, lock.Presets = record.LockFormat, presets
	text, err := json.Marshal(lock, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	// What is written must be readable, or every later command would fail.
	r := reading{name: path, data: text}
	if err := r.decode("lock", new(record.Lock)); err != nil {
		return err
	}
	return replaceFile(path, append(text, '\n'))
}
