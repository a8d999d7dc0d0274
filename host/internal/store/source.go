package store

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

const sourcesDir = indexDir + "/sources"

// Source says where a corpus that was named by its path was read. Runs and the log
// go to auditors, so they hold no path, and only the folder's index has this.
type Source struct {
	Path     string `json:"path"`
	Encoding string `json:"encoding,omitzero"`
}

func (s *Store) sourceFile(name string, corpus record.Digest) string {
	return s.path(sourcesDir, string(record.Sum([]byte(string(corpus)+name))))
}

// NoteSource remembers the source of a corpus, under its name in the log.
func (s *Store) NoteSource(name string, corpus record.Digest, source Source) error {
	dir, err := filepath.Abs(s.dir)
	if err != nil {
		return err
	}
	if source.Path, err = filepath.Abs(source.Path); err != nil {
		return err
	}
	// A project that is moved or copied takes its own documents along.
	if relative, err := filepath.Rel(filepath.Dir(dir), source.Path); err == nil && filepath.IsLocal(relative) {
		source.Path = relative
	}
	text, err := json.Marshal(source)
	if err != nil {
		return err
	}
	path := s.sourceFile(name, corpus)
	if noted, _ := os.ReadFile(path); bytes.Equal(noted, text) {
		return nil
	}
	if err := os.MkdirAll(s.path(sourcesDir), disk.PrivateDir); err != nil {
		return err
	}
	return os.WriteFile(path, text, disk.PrivateFile)
}

// Source returns what was noted, with an absolute path, if anything is still there.
func (s *Store) Source(name string, corpus record.Digest) (source Source, found bool) {
	text, _ := os.ReadFile(s.sourceFile(name, corpus)) // a failure leaves no JSON
	dir, err := filepath.Abs(s.dir)
	if err != nil || json.Unmarshal(text, &source) != nil {
		return Source{}, false
	}
	if !filepath.IsAbs(source.Path) {
		source.Path = filepath.Join(filepath.Dir(dir), source.Path)
	}
	return source, exists(source.Path)
}
