package project

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/yamljson"
	"github.com/spanseal/spanseal/host/record"
)

// SetPlugin gives a plugin its source in the project file at path, creating the
// entry and the file if need be. The entry's other keys, grants included, stay.
func SetPlugin(path, name string, source record.PluginSource) error {
	return edit(path, func(before *Project, data []byte) (_ []byte, err error) {
		given := sourceKeys(source)
		for _, key := range slices.Sorted(maps.Keys(given)) {
			if data, err = yamljson.Set(data, []string{"plugins", name, key}, given[key]); err != nil {
				return nil, err
			}
		}
		for key := range sourceKeys(before.Plugins[name].Source) {
			if given[key] == "" {
				return yamljson.Delete(data, []string{"plugins", name, key})
			}
		}
		return data, nil
	})
}

// SetDescription names the file that describes a plugin's module.
func SetDescription(path, name, file string) error {
	return edit(path, func(_ *Project, data []byte) ([]byte, error) {
		return yamljson.Set(data, []string{"plugins", name, "description"}, file)
	})
}

// RemovePlugin takes a plugin's entry out of the project file at path.
func RemovePlugin(path, name string) error {
	return edit(path, func(before *Project, data []byte) ([]byte, error) {
		if _, ok := before.Plugins[name]; !ok {
			return nil, fmt.Errorf("there is no plugin %.80q", name)
		}
		return yamljson.Delete(data, []string{"plugins", name})
	})
}

// edit writes a change only if the file is valid before and after it.
func edit(path string, change func(before *Project, data []byte) ([]byte, error)) error {
	data, err := readFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	before, err := Parse(path, data)
	if err != nil {
		return err
	}
	if data, err = change(before, data); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if _, err := Parse(path, data); err != nil {
		return err
	}
	return replaceFile(path, data)
}

// replaceFile writes aside and renames. It keeps the file's permissions, and
// writes through a link.
func replaceFile(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	aside := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text())
	file, err := os.OpenFile(aside, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(aside)
	if info, missing := os.Stat(path); missing == nil {
		err = file.Chmod(info.Mode().Perm())
	}
	if err == nil {
		_, err = file.Write(data)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return disk.Replace(aside, path)
}
