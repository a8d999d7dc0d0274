package syntax

import (
	"bytes"
	"compress/flate"
	"compress/lzw"
	"encoding/ascii85"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"io"

	earlylzw "golang.org/x/image/tiff/lzw"
)

// MaxStream bounds what one stream may unpack to, in bytes.
const MaxStream = 64 << 20

// Stream returns the content of a stream. If that is not whole, it is nil, or
// the start of one that was cut short.
func (f *File) Stream(object Object) (content []byte, whole bool) {
	s, ok := f.resolve(object).(stream)
	if !ok || s.dict == nil {
		return nil, false
	}
	content = rawBytes(f.data, s.start, f.Int(s.dict["Length"]))
	whole = s.start+len(content) < len(f.data)
	names, parameters := f.List(s.dict["Filter"]), f.List(s.dict["DecodeParms"])
	if f.cipher != nil && (len(names) == 0 || f.Name(names[0]) != "Crypt") {
		content = f.cipher.decrypt(f.cipher.streams, s.id, content)
	}
	for i, filter := range names {
		var options Dict
		if i < len(parameters) {
			options = f.Dict(parameters[i])
		}
		var err error
		if content, err = f.decode(s.id, f.Name(filter), options, content); errors.Is(err, io.ErrUnexpectedEOF) {
			whole = false
		} else if err != nil || len(content) > MaxStream {
			return nil, false
		}
	}
	return content, whole
}

// rawBytes trusts a stream's length only if the stream ends there.
func rawBytes(data []byte, start, length int) []byte {
	rest := data[start:]
	if length > 0 && newParser(rest, length).take("endstream") {
		return rest[:length]
	}
	rest, _, _ = bytes.Cut(rest, []byte("endstream"))
	return rest
}

// filters keeps a decompressor, whose window is larger than most streams.
type filters struct {
	inflater io.ReadCloser
	unpacked bytes.Buffer
}

var errUnreadable = errors.New("the stream cannot be unpacked")

func (f *File) decode(id objectID, filter string, options Dict, data []byte) (decoded []byte, err error) {
	if len(bytes.TrimLeft(data, "\r\n")) == 0 {
		return nil, nil
	}
	switch filter {
	case "FlateDecode", "Fl":
		decoded, err = f.inflate(data)
	case "LZWDecode", "LZW":
		// By default codes grow one step early, as in TIFF.
		if early := options["EarlyChange"]; early == nil || f.Int(early) != 0 {
			decoded, err = f.readAll(earlylzw.NewReader(bytes.NewReader(data), earlylzw.MSB, 8))
		} else {
			decoded, err = f.readAll(lzw.NewReader(bytes.NewReader(data), lzw.MSB, 8))
		}
	case "ASCII85Decode", "A85":
		data, _, _ = bytes.Cut(data, []byte("~"))
		return f.readAll(ascii85.NewDecoder(bytes.NewReader(data)))
	case "ASCIIHexDecode", "AHx":
		return NewScanner(data).hexadecimal(), nil
	case "RunLengthDecode", "RL":
		return expandRuns(data), nil
	case "Crypt":
		if f.cipher != nil {
			data = f.cipher.decrypt(f.cipher.methods[f.Name(options["Name"])], id, data)
		}
		return data, nil
	default:
		return nil, errUnreadable
	}
	if predictor := f.Int(options["Predictor"]); predictor > 1 && err == nil {
		return unpredict(decoded, predictor, f.Int(options["Columns"]), f.Int(options["Colors"]), f.Int(options["BitsPerComponent"]))
	}
	return decoded, err
}

// inflate reads zlib's format, which some programs end early: they leave out
// the checksum, or flush the compressor and never close it.
func (f *filters) inflate(data []byte) ([]byte, error) {
	const header, checksum = 2, 4
	source := bytes.NewReader(data[min(header, len(data)):])
	if f.inflater == nil {
		f.inflater = flate.NewReader(source)
	} else if err := f.inflater.(flate.Resetter).Reset(source, nil); err != nil {
		return nil, err
	}
	inflated, err := f.readAll(f.inflater)
	if errors.Is(err, io.ErrUnexpectedEOF) && bytes.HasSuffix(data, []byte("\x00\x00\xFF\xFF")) {
		return inflated, nil
	}
	if rest := data[len(data)-source.Len():]; len(rest) >= checksum && binary.BigEndian.Uint32(rest) != adler32.Checksum(inflated) {
		return nil, errUnreadable
	}
	return inflated, err
}

func (f *filters) readAll(r io.Reader) ([]byte, error) {
	f.unpacked.Reset()
	size, err := f.unpacked.ReadFrom(io.LimitReader(r, MaxStream+1))
	if size > MaxStream {
		return nil, errUnreadable
	}
	return bytes.Clone(f.unpacked.Bytes()), err
}

func expandRuns(data []byte) (expanded []byte) {
	const end = 128
	for len(data) >= 2 && data[0] != end && len(expanded) <= MaxStream {
		if count := int(data[0]); count < end {
			size := min(count+2, len(data))
			expanded, data = append(expanded, data[1:size]...), data[size:]
		} else {
			expanded, data = append(expanded, bytes.Repeat(data[1:2], 257-count)...), data[2:]
		}
	}
	return expanded
}

// unpredict undoes TIFF's predictor (2) or PNG's (10 and up), which put a byte
// before each row to say how it differs from its neighbours.
func unpredict(data []byte, predictor, columns, colours, bits int) ([]byte, error) {
	if bits == 0 {
		bits = 8
	}
	tiff, columns, colours := predictor == 2, max(columns, 1), max(colours, 1)
	if tiff && bits != 8 || bits < 1 || bits > 16 || colours > 32 || columns > MaxStream/colours {
		return nil, errUnreadable
	}
	step, width := (colours*bits+7)/8, (columns*colours*bits+7)/8
	plain, above := make([]byte, 0, len(data)), make([]byte, min(width, len(data)))
	for len(data) > 0 {
		method := byte(1)
		if !tiff {
			method, data = data[0], data[1:]
		}
		row := data[:min(width, len(data))]
		for i := range row {
			var left, corner byte
			if i >= step {
				left, corner = row[i-step], above[i-step]
			}
			switch method {
			case 1:
				row[i] += left
			case 2:
				row[i] += above[i]
			case 3:
				row[i] += byte((int(left) + int(above[i])) / 2)
			case 4:
				row[i] += paeth(int(left), int(above[i]), int(corner))
			}
		}
		plain, above, data = append(plain, row...), row, data[len(row):]
	}
	return plain, nil
}

// paeth returns the neighbour that is nearest to left + above - corner.
func paeth(left, above, corner int) byte {
	guess, nearest := left+above-corner, left
	for _, other := range [...]int{above, corner} {
		if (guess-other)*(guess-other) < (guess-nearest)*(guess-nearest) {
			nearest = other
		}
	}
	return byte(nearest)
}
