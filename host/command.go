package host

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/corpus/folder"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/sandbox"
)

// maxCommandFiles bounds the bytes of the files of one [sandbox.Invocation].
const maxCommandFiles = 32 << 20

// ReadFiles returns files and folders as a [sandbox.Invocation] has them. One below
// the working folder keeps its path, and any other only its last name. Of a
// folder it leaves out hidden files, links that lead outside, runs and the cache.
func (h *Host) ReadFiles(paths ...string) (map[string]sandbox.Content, error) {
	files, room := map[string]sandbox.Content{}, int64(maxCommandFiles)
	for _, given := range paths {
		found, err := h.filesAt(given)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if _, taken := files[file.Name]; taken {
				return nil, fmt.Errorf("two files would both be named %q", file.Name)
			}
			if room -= file.Size; room < 0 {
				return nil, hint.Wrap(fmt.Errorf("the files have more than %d MiB", maxCommandFiles>>20), "grant the plugin a folder that holds them")
			}
			if files[file.Name], err = os.ReadFile(file.Path); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func (h *Host) filesAt(given string) ([]folder.File, error) {
	name := filepath.ToSlash(filepath.Clean(given))
	if !filepath.IsLocal(given) {
		name = path.Base(name)
	}
	info, err := os.Stat(given)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return []folder.File{{Name: name, Path: given, Size: info.Size()}}, nil
	case !info.IsDir():
		return nil, fmt.Errorf("%s is neither a file nor a folder", given)
	}
	files, err := plugin.FilesIn(given, h.options.ArtifactsDir, h.options.CacheDir)
	if err != nil {
		return nil, fmt.Errorf("folder %s: %w", given, err)
	}
	for i, file := range files {
		files[i].Name = path.Join("/", name, file.Name)[1:]
	}
	return files, nil
}

// CompletionOf reads the result of a [Call] that had an Invocation, and succeeded.
func CompletionOf(result *CallResult) (completion sandbox.Completion, err error) {
	err = json.Unmarshal([]byte(result.Output), &completion)
	return completion, err
}

// WriteFiles saves the files of a [sandbox.Completion] in dir, and nowhere outside it.
// They replace any that have the same names. It leaves out hidden ones, with which a
// plugin could configure the user's other programs, as in .git/config.
func WriteFiles(dir string, files map[string]sandbox.Content) (saved, hidden []string, err error) {
	if err := os.MkdirAll(dir, fs.ModePerm); err != nil {
		return nil, nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.Contains("/"+filepath.ToSlash(name), "/.") {
			hidden = append(hidden, name)
			continue
		}
		if err := errors.Join(root.MkdirAll(path.Dir(name), fs.ModePerm), root.WriteFile(name, files[name], 0o666)); err != nil {
			return saved, hidden, err
		}
		saved = append(saved, name)
	}
	return saved, hidden, nil
}
