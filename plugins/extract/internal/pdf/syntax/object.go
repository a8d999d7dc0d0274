package syntax

import "bytes"

// Object is a Dict, an Array, a Ref, a name, a number, a string, a stream, a
// bool, or nil. The methods of [File] give its value.
type Object any

// Dict is a dictionary, by names without their slash.
type Dict map[string]Object

// Array is a list of objects.
type Array []Object

// Ref is the number of an object that is written elsewhere in the file.
type Ref int

type name string

// stream is a dictionary with bytes, which start at an offset of the file.
type stream struct {
	dict  Dict
	start int
	id    objectID
}

type objectID struct{ number, generation int }

// maxNesting is far above what programs write, and within the sandbox's stack.
const maxNesting = 128

// parser reads objects. Where one is malformed it stops, and keeps what it has.
type parser struct {
	Scanner
	// decrypt, if not nil, is applied to strings.
	decrypt func([]byte) []byte
}

// newParser accepts any offset: outside data there is nothing to read.
func newParser(data []byte, offset int) *parser {
	if offset < 0 || offset > len(data) {
		offset = len(data)
	}
	return &parser{Scanner: Scanner{data: data, at: offset}}
}

// peek passes spaces and comments, and returns the next byte, or zero at the end.
func (p *parser) peek() byte {
	for p.at < len(p.data) {
		switch c := p.data[p.at]; {
		case spaces[c]:
			p.at++
		case c == '%':
			p.skipComment()
		default:
			return c
		}
	}
	return 0
}

// take passes a keyword, if that is next.
func (p *parser) take(keyword string) bool {
	if p.peek() != keyword[0] || !bytes.HasPrefix(p.data[p.at:], []byte(keyword)) {
		return false
	}
	p.at += len(keyword)
	return true
}

// integer passes digits, if those are next.
func (p *parser) integer() (n int, ok bool) {
	p.peek()
	start, end := p.at, p.at
	for ; end < len(p.data) && p.data[end]-'0' <= 9; end++ {
		n = n*10 + int(p.data[end]-'0')
	}
	p.at = end
	return n, end > start
}

// header passes the start of an object, such as "12 0 obj".
func (p *parser) header() (objectID, bool) {
	number, first := p.integer()
	generation, second := p.integer()
	return objectID{number, generation}, first && second && p.take("obj")
}

// body reads what follows a header.
func (p *parser) body(id objectID) Object {
	object, _ := p.object(0)
	dict, ok := object.(Dict)
	if !ok || !p.take("stream") {
		return object
	}
	if rest := bytes.TrimLeft(p.data[p.at:], " \t"); bytes.HasPrefix(rest, []byte("\r\n")) {
		p.at = len(p.data) - len(rest) + 2
	} else if len(rest) > 0 && (rest[0] == '\n' || rest[0] == '\r') {
		p.at = len(p.data) - len(rest) + 1
	}
	return stream{dict, p.at, id}
}

func (p *parser) object(depth int) (object Object, ok bool) {
	switch c := p.peek(); {
	case depth > maxNesting:
		p.at = len(p.data)
		return nil, false
	case c == '/':
		return name(p.name()), true
	case c == '[':
		p.at++
		return p.array(depth + 1), true
	case c == '<' && p.take("<<"):
		return p.dict(depth + 1), true
	case c == '<' || c == '(':
		return p.string(c), true
	case startsNumber(c):
		return p.numberOrRef(), true
	}
	start := p.at
	switch word := string(p.word(start)); word {
	case "true", "false":
		return word == "true", true
	case "", "endobj", "stream":
		p.at = start
		return nil, false
	}
	return nil, true // null, or a stray word
}

func (p *parser) name() string {
	p.at++
	return string(unescapeName(p.word(p.at)))
}

func (p *parser) string(opening byte) string {
	p.at, p.decoded = p.at+1, p.decoded[:0]
	var text []byte
	if opening == '(' {
		text = p.literal()
	} else {
		text = p.hexadecimal()
	}
	if p.decrypt != nil {
		text = p.decrypt(text)
	}
	return string(text)
}

func (p *parser) numberOrRef() Object {
	number := parseNumber(p.word(p.at))
	end := p.at
	if _, ok := p.integer(); ok && p.take("R") {
		return Ref(number)
	}
	p.at = end
	return number
}

func (p *parser) array(depth int) Array {
	array := Array{}
	for !p.take("]") {
		element, ok := p.object(depth)
		if !ok {
			break
		}
		array = append(array, element)
	}
	return array
}

func (p *parser) dict(depth int) Dict {
	dict := Dict{}
	for !p.take(">>") {
		if p.peek() == '/' {
			key := p.name()
			dict[key], _ = p.object(depth)
		} else if _, ok := p.object(depth); !ok {
			break
		}
	}
	return dict
}
