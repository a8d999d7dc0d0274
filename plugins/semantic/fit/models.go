package main

import (
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
	"github.com/spanseal/spanseal/plugins/semantic/internal/reason"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// models is a set of models whose outputs are kept on disk, so that only the
// first fit waits for them.
type models struct {
	reason.Models
	embedder *remembering
	path     string
	memory   memory
	saved    time.Time
}

// memory holds outputs by the digest of their inputs.
type memory struct {
	Vectors map[[sha256.Size]byte][]float32
	Scores  map[[sha256.Size]byte]float32
	Answers map[[sha256.Size]byte]model.Answer
}

// forever lets a command use the host that is meant for a test.
type forever struct{ testing.TB }

func (forever) Cleanup(func()) {}

// openModels opens the packed files of a folder, which are named by their roles.
func openModels(folder, cache string, roles ...model.Role) (*models, error) {
	m := &models{path: cache, saved: time.Now(), memory: memory{
		Vectors: map[[sha256.Size]byte][]float32{}, Scores: map[[sha256.Size]byte]float32{}, Answers: map[[sha256.Size]byte]model.Answer{},
	}}
	host := guesttest.New(forever{})
	for _, role := range roles {
		r := &remembering{set: m}
		packed, err := os.ReadFile(filepath.Join(folder, string(role)))
		if err != nil {
			return nil, err
		}
		host.Files[string(role)] = packed
		if r.Model, err = model.Open(role); err != nil {
			return nil, err
		}
		switch role {
		case model.Embedder:
			m.embedder = r
		case model.Reranker:
			m.Reranker = r
		case model.Reader:
			m.Reader = r
		default:
			m.Referee, r.prefix = r, string(role)
		}
	}
	file, err := os.Open(cache)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	}
	if err != nil {
		return nil, err
	}
	return m, errors.Join(gob.NewDecoder(file).Decode(&m.memory), file.Close())
}

// save writes what the models have said so far.
func (m *models) save() error {
	m.saved = time.Now()
	file, err := os.Create(m.path + ".new")
	if err != nil {
		return err
	}
	if err := errors.Join(gob.NewEncoder(file).Encode(m.memory), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), m.path)
}

// remembering is a model that is asked nothing twice.
type remembering struct {
	*model.Model
	set *models
	// prefix keeps its scores apart from the reranker's.
	prefix string
}

func (r *remembering) Embed(texts []string) [][]float32 {
	return recall(r.set, r.set.memory.Vectors, "", texts, func(_ string, texts []string) [][]float32 { return r.Model.Embed(texts) })
}

func (r *remembering) Score(question string, texts []string) []float32 {
	return recall(r.set, r.set.memory.Scores, r.prefix+question, texts, func(_ string, texts []string) []float32 { return r.Model.Score(question, texts) })
}

func (r *remembering) Read(question string, texts []string) []model.Answer {
	return recall(r.set, r.set.memory.Answers, question, texts, r.Model.Read)
}

func recall[T any](set *models, known map[[sha256.Size]byte]T, question string, texts []string, compute func(string, []string) []T) []T {
	key := func(text string) [sha256.Size]byte { return sha256.Sum256([]byte(question + "\n" + text)) }
	var missing []string
	for _, text := range texts {
		if _, found := known[key(text)]; !found {
			missing = append(missing, text)
		}
	}
	if missing != nil {
		for i, output := range compute(question, missing) {
			known[key(missing[i])] = output
		}
	}
	if time.Since(set.saved) > time.Minute {
		log.Printf("%s holds %d scores", set.path, len(set.memory.Scores))
		if err := set.save(); err != nil {
			log.Fatal(err)
		}
	}
	outputs := make([]T, len(texts))
	for i, text := range texts {
		outputs[i] = known[key(text)]
	}
	return outputs
}
