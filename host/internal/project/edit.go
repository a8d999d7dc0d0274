package project

import (
	"bytes"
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

// Draft is a project file with changes that have not been written.
type Draft struct {
	// Project is what the file says with the changes made.
	*Project
	text []byte
}

// Edit starts a draft of the project's file, which need not exist.
func (p *Project) Edit() (*Draft, error) {
	d := &Draft{Project: &Project{File: filepath.Join(p.Dir, FileName)}}
	text, err := readFile(d.File)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err := d.become(text, err); err != nil {
		return nil, err
	}
	return d, nil
}

// Settings are the parts of a plugin's entry that a draft can set.
type Settings struct {
	Source record.PluginSource
	// Description, unless empty, replaces the entry's; Config and Links add to it.
	Description   string
	Config, Links map[string]string
	// Command makes it a command, with its own name as the program's.
	Command bool
}

// SetPlugin creates or changes a plugin's entry. Its other keys, grants
// included, stay.
func (d *Draft) SetPlugin(name string, settings Settings) (err error) {
	text := d.text
	set := func(value string, keys ...string) {
		if err == nil {
			text, err = yamljson.Set(text, append([]string{"plugins", name}, keys...), value)
		}
	}
	if earlier := d.Plugins[name].Source; earlier != settings.Source {
		given := sourceKeys(settings.Source)
		for key, value := range given {
			set(value, key)
		}
		for key := range sourceKeys(earlier) {
			if given[key] == "" && err == nil {
				text, err = yamljson.Delete(text, []string{"plugins", name, key})
			}
		}
	}
	if settings.Description != "" {
		set(settings.Description, "description")
	}
	for _, link := range slices.Sorted(maps.Keys(settings.Links)) {
		set(settings.Links[link], "links", link)
	}
	if settings.Command && d.Plugins[name].Command == nil {
		set(name, "command", "name")
	}
	for _, key := range slices.Sorted(maps.Keys(settings.Config)) {
		set(settings.Config[key], "config", key)
	}
	return d.become(text, err)
}

// RemovePlugin takes a plugin's entry out.
func (d *Draft) RemovePlugin(name string) error {
	return d.become(yamljson.Delete(d.text, []string{"plugins", name}))
}

// become takes on an edited text only if it is valid.
func (d *Draft) become(text []byte, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", d.File, err)
	}
	edited, err := Parse(d.File, text)
	if err == nil {
		d.Project, d.text = edited, text
	}
	return err
}

// Commit writes the project file, then calls finish, which may write the lock.
// If that fails, both files are put back as they were.
func (d *Draft) Commit(finish func() error) (err error) {
	for _, path := range []string{d.File, d.LockPath()} {
		earlier, unread := readFile(path)
		if unread != nil && !errors.Is(unread, fs.ErrNotExist) {
			return unread
		}
		defer func() {
			now, gone := readFile(path)
			switch {
			case err == nil || gone != nil:
			case unread != nil:
				err = errors.Join(err, os.Remove(path))
			case !bytes.Equal(now, earlier):
				err = errors.Join(err, replaceFile(path, earlier))
			}
		}()
	}
	if err := replaceFile(d.File, d.text); err != nil {
		return err
	}
	return finish()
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
