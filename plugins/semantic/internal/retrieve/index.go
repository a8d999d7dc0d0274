// Package retrieve finds passages by their meaning and by their words.
//
// The index of a shard is lexical's, followed by the embeddings of its passages:
//
//	header    the size of lexical's index, and the number of passages
//	words     lexical's index
//	passages  for each: the number of its chunk in that index, and its [framed.Key]
//	vectors   for each: a scale, and a signed byte for each dimension
//
// Numbers are 32 bits wide and little-endian. The vectors are made apart, a
// chunk at a time, so that the host can cache them.
package retrieve

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words"
	"github.com/spanseal/spanseal/plugins/semantic/internal/framed"
	"github.com/spanseal/spanseal/plugins/semantic/internal/language"
)

// MaxEmbedded is the most bytes of text in a corpus that is embedded, which
// takes some minutes. A larger one is searched by its words.
const MaxEmbedded = 8 << 20

const headerSize, rowSize, scaleSize = 8, 8, 4

var order = binary.LittleEndian

// Embedder turns texts into vectors of length 1.
type Embedder interface {
	Width() int
	Embed(texts []string) [][]float32
	language.Vocabulary
}

// Index returns the start of a shard's index, and the pieces whose [Vectors]
// complete it. A piece holds the passages of one chunk, one on each line.
func Index(shard, outlines []byte, chunking abi.Chunking, embed bool) (index []byte, pieces []string, err error) {
	lexical, err := words.Index(shard, outlines, chunking)
	if err != nil {
		return nil, nil, err
	}
	index = append(make([]byte, headerSize), lexical...)
	if embed {
		chunk := uint32(0)
		err = words.Chunks(shard, outlines, chunking, func(evidence *abi.Evidence, _ int) {
			source, texts := framed.New(evidence), []string(nil)
			for _, span := range source.Passages() {
				text := source.Text(span)
				texts = append(texts, text)
				index = order.AppendUint32(order.AppendUint32(index, chunk), framed.Key(text))
			}
			chunk++
			if texts != nil {
				pieces = append(pieces, strings.Join(texts, "\n"))
			}
		})
	}
	order.PutUint32(index, uint32(len(lexical)))
	order.PutUint32(index[4:], uint32((len(index)-headerSize-len(lexical))/rowSize))
	return index, pieces, err
}

// Vectors returns the vectors of a piece. Their scale is zero if the embedder
// does not know its language.
func Vectors(embedder Embedder, piece string) (vectors []byte) {
	texts := strings.Split(piece, "\n")
	if !language.Known(embedder, piece) {
		return make([]byte, len(texts)*(scaleSize+embedder.Width()))
	}
	for _, vector := range embedder.Embed(texts) {
		scale, steps := quantise(vector)
		vectors = append(order.AppendUint32(vectors, math.Float32bits(scale)), steps...)
	}
	return vectors
}

// quantise returns a vector as signed bytes, and the size of their step.
func quantise(vector []float32) (scale float32, steps []byte) {
	for _, x := range vector {
		scale = max(scale, x, -x)
	}
	scale, steps = scale/math.MaxInt8, make([]byte, len(vector))
	if scale > 0 {
		for i, x := range vector {
			steps[i] = byte(int8(math.Round(float64(x / scale))))
		}
	}
	return scale, steps
}
