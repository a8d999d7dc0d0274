package model

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"

	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/tensor"
)

// A packed file starts with magic and its shape, from which all else in it can
// be found. Numbers are little-endian, and each part starts at a multiple of
// alignment, where the tensor imports read fastest.
const (
	magic       = "spanseal model 1"
	headerBytes = 64
	alignment   = 64
)

// Limits of a shape. BERT-large has a quarter of each, or less.
const (
	maxWidth  = 4096
	maxInner  = 16384
	maxLayers = 96
	maxWords  = 1 << 21
	// maxPositions is the longest sequence, whatever the model allows.
	maxPositions = 512
	minPositions = 8
)

// shape has the sizes of a model.
type shape struct {
	role                        int // its place in roles
	width, inner, heads, layers int
	words, positions, types     int
	epsilonBits                 int
	tableBytes                  int // of the tokeniser
	pooling                     int
}

// The functions that may follow a pooler.
const (
	byTanh = iota
	byGELU
)

func (s *shape) fields() []*int {
	return []*int{&s.role, &s.width, &s.inner, &s.heads, &s.layers, &s.words, &s.positions, &s.types, &s.epsilonBits, &s.tableBytes, &s.pooling}
}

func (s *shape) header() []byte {
	header := []byte(magic)
	for _, field := range s.fields() {
		header = binary.LittleEndian.AppendUint32(header, uint32(*field))
	}
	return header
}

func readShape(file guest.Blob) (s shape, err error) {
	if file.Size() < headerBytes || string(file.Range(0, len(magic))) != magic {
		return s, errors.New("it is not a model that this plugin's tool pack made")
	}
	header := file.Range(len(magic), headerBytes-len(magic))
	for i, field := range s.fields() {
		*field = int(binary.LittleEndian.Uint32(header[4*i:]))
	}
	if s.role >= len(roles) || s.pooling > byGELU || s.check() != nil {
		return s, errors.New("its header is damaged")
	}
	return s, nil
}

// check names sizes as a config.json does.
func (s *shape) check() error {
	for _, size := range []struct {
		name               string
		value, least, most int
	}{
		{"hidden_size", s.width, 16, maxWidth},
		{"intermediate_size", s.inner, 1, maxInner},
		{"num_attention_heads", s.heads, 1, s.width},
		{"num_hidden_layers", s.layers, 1, maxLayers},
		{"vocab_size", s.words, 1, maxWords},
		{"max_position_embeddings", s.positions, minPositions, maxPositions},
		{"type_vocab_size", s.types, 1, 2},
	} {
		if size.value < size.least || size.value > size.most {
			return errors.New(size.name + " must be from " + strconv.Itoa(size.least) + " to " + strconv.Itoa(size.most) + ", and is " + strconv.Itoa(size.value))
		}
	}
	if s.width%16 != 0 || s.width%s.heads != 0 {
		return errors.New("hidden_size must be a multiple of 16 and of num_attention_heads")
	}
	return nil
}

// layout says where each part of a packed file is.
type layout struct {
	shape
	file guest.Blob
	// wordRows has, for each token, a float and the 8-bit levels that it multiplies.
	wordRows int
	// positionRows has, for each token type and position, the sum of their floats.
	positionRows int
	inputNorm    tensor.Norm
	stack        []layer
	// A reader puts every token through head. The other roles that have one put
	// their first token through pooler, and then through head.
	pooler, head tensor.Matrix
	tables       int
}

type layer struct {
	qkv, output, up, down     tensor.Matrix
	attentionNorm, outputNorm tensor.Norm
}

func (s *shape) wordRowBytes() int { return 4 + s.width }

// layOut places the parts in the order in which [Pack] writes them.
func (s *shape) layOut(file guest.Blob) layout {
	end := headerBytes
	take := func(size int) int {
		start := end
		end += size + padding(size)
		return start
	}
	matrix := func(inputs, outputs int) tensor.Matrix {
		return tensor.Matrix{Blob: file, Offset: take(tensor.MatrixSize(inputs, outputs)), Inputs: inputs, Outputs: outputs}
	}
	norm := func() tensor.Norm {
		return tensor.Norm{Blob: file, Offset: take(8 * s.width), Width: s.width, Epsilon: math.Float32frombits(uint32(s.epsilonBits))}
	}
	l := layout{shape: *s, file: file, stack: make([]layer, s.layers)}
	l.wordRows = take(s.words * s.wordRowBytes())
	l.positionRows = take(4 * s.types * s.positions * s.width)
	l.inputNorm = norm()
	for i := range l.stack {
		l.stack[i] = layer{
			qkv:           matrix(s.width, 3*s.width),
			output:        matrix(s.width, s.width),
			attentionNorm: norm(),
			up:            matrix(s.width, s.inner),
			down:          matrix(s.inner, s.width),
			outputNorm:    norm(),
		}
	}
	switch roles[s.role] {
	case Reranker, Referee:
		l.pooler, l.head = matrix(s.width, s.width), matrix(s.width, 1)
	case Judge:
		l.pooler, l.head = matrix(s.width, s.width), matrix(s.width, len(relations))
	case Reader:
		l.head = matrix(s.width, 2)
	}
	l.tables = end
	return l
}

func padding(size int) int { return -size & (alignment - 1) }
