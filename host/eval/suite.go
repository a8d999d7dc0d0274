package eval

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/batch"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// Suite is questions with their right results.
type Suite struct {
	// File holds the questions. A spec's corpus_path starts from its folder.
	File string
	// Corpus is the one in the suite's folder, unless a spec names its own.
	Corpus string
	// Retrieval means that the cases are searches, judged by Relevant.
	Retrieval bool
	Cases     []Case
}

// Case is one question.
type Case struct {
	Line int
	// Spec has no trace of what is expected, so no plugin can see that.
	Spec     record.Spec
	Expected Expected
}

const (
	corpusName = "corpus"
	// mostErrors bounds the bad lines that are named.
	mostErrors = 10
)

// Load reads a suite file, a folder that holds one and its corpus, or a BEIR
// folder. split names the BEIR folder's judgements, and is "test" if empty. Any
// bad line is an error, since a figure over the others would mislead.
func Load(path, split string) (*Suite, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir() && exists(filepath.Join(path, queriesFile)):
		return loadBEIR(path, split)
	case split != "":
		return nil, hint.Wrap(fmt.Errorf("%s has no splits", path), "a split is for a BEIR folder, which holds %s and %s/", queriesFile, qrelsDir)
	case info.IsDir():
		return loadFolder(path)
	default:
		return loadFile(path)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// corpusIn returns the corpus in a suite's folder, if there is one.
func corpusIn(dir string) string {
	for _, name := range []string{corpusName + ".jsonl", corpusName} {
		if path := filepath.Join(dir, name); exists(path) {
			return path
		}
	}
	return ""
}

// namesIn lists the files in dir that have an extension, without it.
func namesIn(dir, extension string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), extension); ok && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	return names, err
}

func loadFolder(dir string) (*Suite, error) {
	names, err := namesIn(dir, ".jsonl")
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == corpusName })
	if len(names) != 1 {
		return nil, hint.Wrap(fmt.Errorf("%s has %d JSON Lines files beside its corpus, not one", dir, len(names)), "name the suite's own file, and its documents with RunOptions.Corpus")
	}
	suite, err := loadFile(filepath.Join(dir, names[0]+".jsonl"))
	if err == nil && !slices.ContainsFunc(suite.Cases, Case.namesCorpus) {
		suite.Corpus = corpusIn(dir)
	}
	return suite, err
}

func (c Case) namesCorpus() bool {
	constraints, _ := c.Spec.ParseConstraints() // parsing the spec has checked them
	return constraints.CorpusPath != ""
}

func loadFile(path string) (*Suite, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	suite := &Suite{File: path}
	var errs []error
	for job := range batch.Read(file) {
		c, err := newCase(job)
		if err == nil {
			suite.Cases = append(suite.Cases, c)
		} else if errs = append(errs, fmt.Errorf("%s: line %d: %w", path, job.Line, err)); len(errs) == mostErrors {
			break
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	if len(suite.Cases) == 0 {
		return nil, fmt.Errorf("%s holds no spec", path)
	}
	return suite, nil
}

func newCase(job batch.Job) (c Case, err error) {
	if job.Err != nil {
		return c, job.Err
	}
	c = Case{Line: job.Line, Spec: job.Spec}
	if c.Expected, err = parseExpected(job.Spec.Expected); err != nil {
		return c, hint.Wrap(err, expectedForms)
	}
	c.Spec.Expected = nil
	if job.Spec.ID == job.Spec.ContentID() {
		c.Spec.ID = c.Spec.ContentID()
	}
	return c, nil
}
