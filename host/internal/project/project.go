// Package project reads and edits spanseal.yaml, and reads and writes the lock
// beside it. It opens nothing that they name.
package project

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/weights"
	"github.com/spanseal/spanseal/host/internal/yamljson"
	"github.com/spanseal/spanseal/host/record"
)

// The files of a project.
const (
	FileName = "spanseal.yaml"
	LockName = "spanseal.lock"
)

// Project is a project file. Its paths are absolute, except those in a
// plugin's Source, which the lock repeats as written.
type Project struct {
	// Dir holds the project file and the lock.
	Dir string
	// File is empty if there is no project file.
	File string
	// Plugins are modules, and Servers the other entries under "plugins".
	Plugins map[string]Plugin
	Servers map[string]Server
	Corpora map[string]Corpus
	Presets map[string]Preset
	Host    Host
}

// Plugin is an entry under "plugins".
type Plugin struct {
	// Source has a path that [Project.Resolve] makes absolute.
	Source record.PluginSource
	// Description is a file for a module that carries none.
	Description string
	// Links maps each name that the module imports from to a module's path.
	Links map[string]string
	// Command is set if it runs with arguments and a scratch folder.
	Command *abi.Command
	Config  map[string]string
	// Public lists the config keys that only look like credentials.
	Public []string
	// Grants has no folders: Folders maps each mount to a folder of the host.
	Grants  abi.Grants
	Folders map[string]string
	// SecretFiles maps the name of a secret to its file, if it has one.
	SecretFiles map[string]string
	// Files maps the name of each of the plugin's files to its path.
	Files map[string]string
	// Models take the place of those of a set, each in its role.
	Models []weights.Model
	// Limits has the defaults filled in.
	Limits abi.Limits
}

// Corpus is an entry under "corpora".
type Corpus struct {
	Path     string   `json:"path"`
	Include  []string `json:"include"`
	Exclude  []string `json:"exclude"`
	Encoding string   `json:"encoding"`
}

// Preset is an entry under "presets".
type Preset struct {
	// Extends names the built-in preset that fills in what it leaves unsaid.
	Extends string
	// Given is what the file says. Retrievers is nil unless it names them, and
	// Checks leaves out the grounding check.
	Given record.Workflow
	// Grounding replaces the default checks, and NoGrounding drops them.
	Grounding   record.Ref
	NoGrounding bool
	Budget      record.Budget
	// Time bounds a run by the wall clock; zero is no bound.
	Time time.Duration
}

// Host bounds a whole process; zero picks a default.
type Host struct {
	Instances int
	Memory    uint64
}

// Workflow fills in what the preset leaves unsaid from defaults, whose Checks
// are the grounding check.
func (p Preset) Workflow(defaults record.Workflow) record.Workflow {
	w := p.Given
	if w.Retrievers == nil {
		w.Retrievers = defaults.Retrievers
	}
	if w.Tools == nil {
		w.Tools = defaults.Tools
	}
	w.Reasoner, w.Rounds = cmp.Or(w.Reasoner, defaults.Reasoner), cmp.Or(w.Rounds, defaults.Rounds)
	w.Citer = cmp.Or(w.Citer, defaults.Citer)
	w.TopK, w.MaxCitations = cmp.Or(w.TopK, defaults.TopK), cmp.Or(w.MaxCitations, defaults.MaxCitations)
	switch {
	case p.NoGrounding:
		w.Checks = nil
	case p.Grounding != "":
		w.Checks = []record.Ref{p.Grounding}
	default:
		w.Checks = slices.Clone(defaults.Checks)
	}
	for _, check := range p.Given.Checks {
		if !slices.Contains(w.Checks, check) {
			w.Checks = append(w.Checks, check)
		}
	}
	return w
}

// Find reads the project file in dir, or the nearest above it. If there is
// none, it returns an empty project in dir.
func Find(dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for above := dir; ; above = filepath.Dir(above) {
		path := filepath.Join(above, FileName)
		if info, err := os.Lstat(path); err == nil {
			if above != dir {
				if err := checkOwner(path, info); err != nil {
					return nil, err
				}
			}
			return read(path)
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		if above == filepath.Dir(above) {
			return &Project{Dir: dir}, nil
		}
	}
}

// read returns an error with a line for each mistake.
func read(path string) (*Project, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Resolve makes a path from the project file absolute.
func (p *Project) Resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Dir, filepath.FromSlash(path))
}

// LockPath returns where the project's lock is, or would be.
func (p *Project) LockPath() string { return filepath.Join(p.Dir, LockName) }

// readFile reads one byte past the limit, for the parser to refuse.
func readFile(path string) ([]byte, error) { return disk.ReadHead(path, yamljson.MaxSize+1) }
