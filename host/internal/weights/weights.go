// Package weights gets and keeps the models of the semantic plugin.
//
// A [Model] is three files of its publisher's. Pulling it gets those from a hub
// or a folder, checks them, and has the plugin pack them into the one file that
// it reads. A [Folder] keeps only that.
package weights

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spanseal/spanseal/host/record"
)

// Plugin is the first-party plugin that runs models.
const Plugin = "semantic"

// The roles of models, which are also the names of the plugin's files.
const (
	Embedder = "embedder"
	Reranker = "reranker"
	Reader   = "reader"
	Referee  = "referee"
	Judge    = "judge"
)

// Parts are the files of a published model, in the order in which they are packed.
var Parts = [...]string{"config.json", "tokenizer.json", "model.safetensors"}

// Model is a published one, in a role.
type Model struct {
	Role string
	// Name and Revision say where a hub has it. Dir, instead, is its folder.
	Name, Revision string
	Dir            string
	// Licence and Pins, one for each of [Parts], are known only of the sets' models.
	Licence string
	Pins    [len(Parts)]Pin
}

// Pin says what a publisher's file must be. The zero value accepts any.
type Pin struct {
	Size   int64
	Digest record.Digest
}

func (m Model) String() string { return cmp.Or(m.Name, m.Dir) }

// Size returns the bytes that pulling it transfers, or 0 if that is not known.
func (m Model) Size() (size int64) {
	for _, pin := range m.Pins {
		size += pin.Size
	}
	return size
}

// InCache returns the model's folder in a cache of Hugging Face's tools.
func (m Model) InCache(cache string) string {
	return filepath.Join(cache, "models--"+strings.ReplaceAll(m.Name, "/", "--"), "snapshots", m.Revision)
}
