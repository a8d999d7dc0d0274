package object

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/pdfcpu/pdfcpu/pkg/filter"
)

// ErrTooLarge says that a stream passes [MaxStream].
var ErrTooLarge = fmt.Errorf("the PDF is too large: a part of it unpacks to more than %d MiB", MaxStream>>20)

// Bytes returns the decrypted and unpacked content of a stream.
func (v Value) Bytes() ([]byte, error) {
	s, ok := v.data.(*stream)
	if !ok {
		return nil, damaged(errors.New("a stream is missing"))
	}
	f := v.file
	data, err := f.stored(s, v.Get("Length").Int())
	if err != nil {
		return nil, err
	}
	if f.decrypt != nil {
		data, err = f.decrypt(s.number, s.generation, data)
	}
	options := v.Get("DecodeParms").List()
	for i, name := range v.Get("Filter").List() {
		if err != nil || len(data) == 0 {
			break
		}
		var option Value
		if i < len(options) {
			option = options[i]
		}
		data, err = f.decode(data, name.Name(), option)
	}
	switch {
	case errors.Is(err, filter.ErrDecodeLimitExceeded):
		return nil, ErrTooLarge
	case err != nil:
		return nil, damaged(err)
	}
	return data, nil
}

// stored returns a stream's bytes as the file has them. Their stated length is
// believed if the closing keyword follows it.
func (f *File) stored(s *stream, length int) ([]byte, error) {
	const closing = "endstream"
	if length < 0 || !bytes.Contains(f.read(s.start+length, len(closing)+4), []byte(closing)) {
		length = -1
		for end := range f.search(closing, s.start) {
			length = end - s.start
			break
		}
	}
	switch {
	case length < 0:
		return nil, damaged(errors.New("a stream is cut short"))
	case length > MaxStream:
		return nil, ErrTooLarge
	}
	return f.read(s.start, length), nil
}

func (f *File) decode(data []byte, name string, options Value) ([]byte, error) {
	switch {
	case name == "Crypt":
		return data, nil
	case name == filter.Flate && options.Get("Predictor").Int() <= 1:
		return f.inflate(data)
	case name == filter.DCT || name == filter.CCITTFax:
		return nil, errors.New("a picture stands where text should")
	}
	numbers := map[string]int{}
	for _, key := range options.Keys() {
		numbers[key] = options.Get(key).Int()
	}
	decoder, err := filter.NewFilter(name, numbers, MaxStream)
	if err != nil {
		return nil, err
	}
	decoded, err := decoder.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(decoded)
}

// inflater serves the filter that nearly every stream has. It keeps its tables
// from one stream to the next, since making them costs more than a page's text.
type inflater struct {
	reader io.ReadCloser
	output bytes.Buffer
}

// inflate leaves out zlib's header and checksum, as viewers do: many programs
// write the checksum wrongly.
func (z *inflater) inflate(data []byte) ([]byte, error) {
	packed := bytes.NewReader(data[min(2, len(data)):])
	if z.reader == nil {
		z.reader = flate.NewReader(packed)
	} else if err := z.reader.(flate.Resetter).Reset(packed, nil); err != nil {
		return nil, err
	}
	z.output.Reset()
	if _, err := z.output.ReadFrom(io.LimitReader(z.reader, MaxStream+1)); err != nil {
		return nil, err
	}
	if z.output.Len() > MaxStream {
		return nil, filter.ErrDecodeLimitExceeded
	}
	return bytes.Clone(z.output.Bytes()), nil
}
