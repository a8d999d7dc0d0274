package formats

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// LineError says why a line is not a document.
type LineError struct {
	Number int
	Err    error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Number, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

const (
	blockSize = 256 << 10
	lineForm  = `write one JSON object a line, such as {"id": "a", "text": "..."}`
)

// Block is whole lines of a JSON Lines file, which can be parsed apart from the rest.
type Block struct {
	firstLine int
	data      []byte
}

// Blocks cuts a JSON Lines file into blocks.
func Blocks(file io.Reader) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		reader := bufio.NewReader(NewReader(bufio.NewReaderSize(file, 64<<10)))
		for line := 1; ; {
			data, err := readBlock(reader)
			if err != nil && !errors.Is(err, io.EOF) {
				yield(Block{}, fmt.Errorf("line %d: %w", line+bytes.Count(data, []byte("\n")), err))
				return
			}
			block := Block{line, data}
			line += bytes.Count(data, []byte("\n"))
			if !yield(block, nil) || err != nil {
				return
			}
		}
	}
}

func readBlock(reader *bufio.Reader) ([]byte, error) {
	data := make([]byte, 0, blockSize+reader.Size())
	for start := 0; ; {
		piece, err := reader.ReadSlice('\n')
		data = append(data, piece...)
		switch {
		case len(data)-start > MaxDocument:
			return data[:start], hint.Wrap(fmt.Errorf("it is over %d MiB long", MaxDocument>>20), "split the document")
		case errors.Is(err, bufio.ErrBufferFull):
		case err != nil || len(data) >= blockSize:
			return data, err
		default:
			start = len(data)
		}
	}
}

// Line is a document, and the number of the line that holds it.
type Line struct {
	Document
	Number int
}

// Lines parses the lines that are not blank. Its errors are [LineError]s.
func (b Block) Lines() iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		var p parser
		number := b.firstLine - 1
		for line := range bytes.Lines(b.data) {
			number++
			// Joining files leaves a byte order mark at the start of a line.
			line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
			if len(line) == 0 {
				continue
			}
			document, err := p.parse(line)
			if err != nil {
				err = &LineError{number, explain(line, err)}
			}
			if !yield(Line{document, number}, err) {
				return
			}
		}
	}
}

func explain(line []byte, err error) error {
	if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
		return hint.Wrap(errors.New("it is not UTF-8 text"), "save the file as UTF-8")
	}
	if hint.Of(err) != "" {
		return err
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("malformed JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	}
	return hint.Wrap(err, lineForm)
}

// members are those that are read. Of those that mean the same, the first wins.
var members = [...]string{"doc_id", "id", "_id", "text", "contents", "title", "source", "metadata"}

type parser struct {
	decoder jsontext.Decoder
	// values holds each member of the current line that is not null.
	values [len(members)]jsontext.Value
}

func (p *parser) parse(line []byte) (d Document, err error) {
	if err := p.split(line); err != nil {
		return d, err
	}
	text := p.first("text", "contents")
	switch {
	case text == nil:
		return d, errors.New(`the object has no "text" or "contents"`)
	case text.Kind() != '"':
		return d, errors.New("the text is not a string")
	case bytes.IndexByte(text, '\\') < 0:
		d.Text = text[1 : len(text)-1]
	default:
		d.Text, _ = jsontext.AppendUnquote(make([]byte, 0, len(text)), text) // split has validated it
	}
	id := p.first("doc_id", "id", "_id")
	if kind := id.Kind(); kind != '"' && kind != '0' || string(id) == `""` {
		return d, errors.New(`the object needs a string or a number as its "doc_id", "id" or "_id"`)
	}
	var errs [4]error
	d.ID, errs[0] = label(id)
	d.Title, errs[1] = label(p.first("title"))
	d.Source, errs[2] = label(p.first("source"))
	if metadata := p.first("metadata"); metadata != nil && string(metadata) != "{}" {
		d.Metadata, errs[3] = Metadata(metadata)
	}
	return d, hint.Wrap(cmp.Or(errs[:]...), "write that value as a string")
}

func (p *parser) split(line []byte) error {
	clear(p.values[:])
	if line[0] != '{' {
		return errors.New("it is not a JSON object")
	}
	p.decoder.Reset(bytes.NewBuffer(line))
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	for {
		name, err := p.decoder.ReadToken()
		if err != nil {
			return err
		}
		if name.Kind() == '}' {
			break
		}
		member := slices.Index(members[:], name.String())
		value, err := p.decoder.ReadValue()
		if err != nil {
			return err
		}
		if end := int(p.decoder.InputOffset()); member >= 0 && value.Kind() != 'n' {
			p.values[member] = line[end-len(value) : end]
		}
	}
	if end := int(p.decoder.InputOffset()); end < len(line) {
		return fmt.Errorf("more follows the object at byte %d", end+1)
	}
	return nil
}

func (p *parser) first(names ...string) jsontext.Value {
	for _, name := range names {
		if value := p.values[slices.Index(members[:], name)]; value != nil {
			return value
		}
	}
	return nil
}

// label returns a string's content, or the canonical JSON of any other value.
func label(value jsontext.Value) (string, error) {
	if value == nil {
		return "", nil
	}
	if value.Kind() != '"' {
		text, err := record.Canonicalize(value)
		return string(text), err
	}
	text, err := jsontext.AppendUnquote(nil, value)
	return string(text), err
}
