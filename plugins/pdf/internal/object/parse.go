package object

import (
	"github.com/spanseal/spanseal/plugins/pdf/internal/syntax"
)

// parser builds objects from tokens.
type parser struct {
	syntax.Scanner
	// decrypt, if set, is applied to each string.
	decrypt func([]byte) []byte
	// cut says that the data ended within an object.
	cut bool
}

// link stands for any annotation that is a link.
var link = dictionary{"Subtype": name("Link")}

// object reads the object that starts with a token.
func (p *parser) object(t syntax.Token, depth int) any {
	switch {
	case t.Kind == syntax.End:
		p.cut = true
	case t.Kind == syntax.Number:
		return p.numberOrReference(t.Number)
	case t.Kind == syntax.Name:
		return name(p.Text(t))
	case t.Kind == syntax.String && p.decrypt != nil:
		return text(p.decrypt(p.Text(t)))
	case t.Kind == syntax.String:
		return text(p.Text(t))
	case depth == maxDepth:
	case p.Is(t, "["):
		return p.array(depth + 1)
	case p.Is(t, "<<"):
		return p.dictionary(depth + 1)
	case p.Is(t, "true"), p.Is(t, "false"):
		return p.Is(t, "true")
	}
	return nil
}

// numberOrReference looks ahead for the rest of "12 0 R".
func (p *parser) numberOrReference(number float64) any {
	data, at := p.Data, p.At
	for at < len(data) && syntax.IsSpace(data[at]) {
		at++
	}
	generation := at
	for at < len(data) && data[at]-'0' <= 9 {
		at++
	}
	if at == generation {
		return number
	}
	for at < len(data) && syntax.IsSpace(data[at]) {
		at++
	}
	if at == len(data) || data[at] != 'R' {
		return number
	}
	p.At = at + 1
	return reference(whole(number))
}

func (p *parser) array(depth int) array {
	elements := make(array, 0, 4)
	for t := p.Next(); !p.cut && !p.closes(t, "]"); t = p.Next() {
		elements = append(elements, p.object(t, depth))
	}
	return elements
}

func (p *parser) dictionary(depth int) dictionary {
	entries := dictionary{}
	for t := p.Next(); !p.cut && !p.closes(t, ">>"); t = p.Next() {
		if t.Kind != syntax.Name {
			p.cut = t.Kind == syntax.End
			continue
		}
		key, value := string(p.Text(t)), p.Next()
		if p.closes(value, ">>") {
			break
		}
		// Links are most of the objects of many files, and show no text.
		if depth == 1 && key == "Subtype" && string(p.Text(value)) == "Link" {
			return link
		}
		entries[key] = p.object(value, depth)
	}
	return entries
}

// closes also stops at the end of an object, so that a lost bracket does not
// swallow the rest of the file.
func (p *parser) closes(t syntax.Token, bracket string) bool {
	if t.Kind == syntax.Word && p.Is(t, "endobj") {
		p.At -= len("endobj")
		return true
	}
	return t.Kind == syntax.Bracket && p.Is(t, bracket)
}

// parseAt gives read a parser at an offset, with more of the file each time
// that it reaches the end of what it was given.
func (f *File) parseAt(offset int, read func(*parser)) {
	for size := 1 << 10; ; size *= 8 {
		p := parser{Scanner: syntax.Scanner{Data: f.read(offset, size)}}
		read(&p)
		const lookahead = 2 // the line end after "stream"
		if p.At+lookahead < len(p.Data) || len(p.Data) < size || size > maxObject {
			return
		}
	}
}

// objectAt reads "12 0 obj" and what follows. The number is zero if that is not there.
func (f *File) objectAt(offset int) (number int, data any) {
	f.parseAt(offset, func(p *parser) {
		first, second, keyword := p.Next(), p.Next(), p.Next()
		if first.Kind != syntax.Number || second.Kind != syntax.Number || !p.Is(keyword, "obj") {
			return
		}
		number = whole(first.Number)
		generation := whole(second.Number)
		if f.decrypt != nil {
			p.decrypt = func(sealed []byte) []byte {
				plain, _ := f.decrypt(number, generation, sealed) // a damaged string is empty
				return plain
			}
		}
		data = p.object(p.Next(), 0)
		after := p.Next()
		if entries, ok := data.(dictionary); ok && p.Is(after, "stream") {
			data = &stream{entries, offset + afterLineEnd(p.Data, p.At), number, generation}
		}
	})
	return number, data
}

func afterLineEnd(data []byte, at int) int {
	for _, c := range []byte(" \r\n") {
		if at < len(data) && data[at] == c {
			at++
		}
	}
	return at
}
