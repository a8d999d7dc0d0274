package model

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/sdk/go/codec"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

// maxIndexBytes is a hundred times the index of BERT-large.
const maxIndexBytes = 8 << 20

// tensorEntry is a tensor in the index of a safetensors file.
type tensorEntry struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// safetensors is a file of the length of a JSON index, the index, and the data.
// It keeps its first error and then reads no more, so a caller checks seldom.
type safetensors struct {
	file  guest.Blob
	data  int // the offset that the index counts from
	index map[string]tensorEntry
	err   error
}

func openSafetensors(file guest.Blob) (*safetensors, error) {
	const lengthBytes = 8
	foreign := errors.New("it is not a safetensors file")
	if file.Size() <= lengthBytes {
		return nil, foreign
	}
	length := binary.LittleEndian.Uint64(file.Range(0, lengthBytes))
	if length > maxIndexBytes {
		return nil, foreign
	}
	s := &safetensors{file: file, data: lengthBytes + int(length), index: map[string]tensorEntry{}}
	if s.data > file.Size() {
		return nil, cutShort(file, s.data)
	}
	r := codec.NewReader(string(file.Range(lengthBytes, int(length))))
	dataBytes := 0
	for r.Object(); r.Member(); {
		name := r.Key()
		if name == "__metadata__" {
			r.Skip()
			continue
		}
		var entry tensorEntry
		entry.ReadJSON(r)
		if entry.Offsets[0] < 0 || entry.Offsets[0] > entry.Offsets[1] || entry.Offsets[1] > math.MaxInt/2 {
			r.Fail("the offsets are out of range")
		}
		s.index[plainName(name)] = entry
		dataBytes = max(dataBytes, entry.Offsets[1])
	}
	if err := r.End(); err != nil {
		return nil, errors.New("its index is damaged: " + err.Error())
	}
	if s.data+dataBytes > file.Size() {
		return nil, cutShort(file, s.data+dataBytes)
	}
	return s, nil
}

func cutShort(file guest.Blob, size int) error {
	return errors.New("it is cut short: it has " + strconv.Itoa(file.Size()) + " bytes, and needs " + strconv.Itoa(size))
}

// plainName gives a tensor one name, whichever class of model saved it.
func plainName(name string) string {
	for _, family := range [...]string{"bert.", "electra.", "roberta."} {
		name = strings.TrimPrefix(name, family)
	}
	name = strings.Replace(name, "LayerNorm.gamma", "LayerNorm.weight", 1)
	return strings.Replace(name, "LayerNorm.beta", "LayerNorm.bias", 1)
}

func (s *safetensors) has(name string) bool {
	_, ok := s.index[name]
	return ok
}

func (s *safetensors) fail(name, problem string) {
	if s.err == nil {
		s.err = errors.New("the tensor " + name + " " + problem)
	}
}

// expect reports whether a tensor is there with a shape, and can be read.
func (s *safetensors) expect(name string, shape ...int) bool {
	entry, ok := s.index[name]
	count := 1
	for _, size := range shape {
		count *= size
	}
	switch {
	case !ok:
		s.fail(name, "is missing")
	case !slices.Equal(entry.Shape, shape):
		s.fail(name, "has the shape "+spell(entry.Shape)+", where config.json and the role need "+spell(shape))
	case entry.Type != "F32":
		s.fail(name, "is of type "+strconv.Quote(entry.Type)+", and only F32 is supported")
	case entry.Offsets[1]-entry.Offsets[0] != 4*count || slices.Max(shape) > s.file.Size():
		s.fail(name, "is damaged: its size does not fit its shape")
	}
	return s.err == nil
}

func spell(shape []int) string {
	sizes := make([]string, len(shape))
	for i, size := range shape {
		sizes[i] = strconv.Itoa(size)
	}
	return "[" + strings.Join(sizes, ", ") + "]"
}

// load fills dst from an expected tensor, after skipping so many floats.
func (s *safetensors) load(dst []float32, name string, skip int) {
	const exponentBits = 0xFF << 23
	s.file.Load(bytesOf(dst), s.data+s.index[name].Offsets[0]+4*skip)
	for _, v := range dst {
		if math.Float32bits(v)&exponentBits == exponentBits {
			s.fail(name, "is damaged: it has a number that is not finite")
			return
		}
	}
}

// floats returns a whole tensor, or nil after an error.
func (s *safetensors) floats(name string, shape ...int) []float32 {
	if !s.expect(name, shape...) {
		return nil
	}
	offsets := s.index[name].Offsets
	all := make([]float32, (offsets[1]-offsets[0])/4)
	s.load(all, name, 0)
	return all
}
