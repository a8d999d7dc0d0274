package font

import (
	"bytes"
	"encoding/binary"

	opentypefont "github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/cff"
	interpreter "github.com/go-text/typesetting/font/cff/interpreter"
	"github.com/go-text/typesetting/font/opentype"
	opentypetables "github.com/go-text/typesetting/font/opentype/tables"

	"github.com/spanseal/spanseal/plugins/pdf/internal/cmap"
	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
	"github.com/spanseal/spanseal/plugins/pdf/internal/syntax"
)

// builtInNames returns the name of each code's glyph in an embedded font
// program. It is nil if the program has the standard encoding, or there is none.
func builtInNames(descriptor object.Value) map[byte]string {
	if program, err := descriptor.Get("FontFile").Bytes(); err == nil {
		return type1Names(program)
	}
	if program, err := descriptor.Get("FontFile3").Bytes(); err == nil {
		return compactNames(program)
	}
	return nil
}

// type1Names reads lines such as "dup 65 /A put".
func type1Names(program []byte) map[byte]string {
	names := map[byte]string{}
	program, _, _ = bytes.Cut(program, []byte("eexec"))
	s := syntax.Scanner{Data: program}
	for operator := s.Operator(); operator != nil; operator = s.Operator() {
		if list := s.Operands; string(operator) == "put" && len(list) == 2 && list[1].Kind == syntax.Name {
			if code := list[0].Number; 0 <= code && code < 256 {
				names[byte(code)] = string(s.Text(list[1]))
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return names
}

// compactNames reads the encoding of a CFF font, the one table that the library
// skips. It gives the codes of the glyphs in order, singly or in ranges.
func compactNames(program []byte) map[byte]string {
	parsed, err := cff.Parse(program)
	if err != nil {
		return nil
	}
	const header, predefined = 4, 1
	_, afterNames := firstOfIndex(program[header:])
	top, _ := firstOfIndex(afterNames)
	var offset encodingOffset
	if new(interpreter.Machine).Run(top, nil, nil, &offset) != nil || offset <= predefined || int(offset)+2 > len(program) {
		return nil
	}
	size := 1 + int(program[offset]&1)
	entries := program[offset+2:]
	entries = entries[:min(len(entries), size*int(program[offset+1]))]
	names, glyph := map[byte]string{}, opentype.GID(1)
	for ; len(entries) >= size; entries = entries[size:] {
		for i := range 1 + int(cmap.Code(entries[1:size])) {
			names[entries[0]+byte(i)] = parsed.GlyphName(glyph)
			glyph++
		}
	}
	return names
}

// firstOfIndex returns the first element of a CFF INDEX, and what follows the last.
func firstOfIndex(data []byte) (first, rest []byte) {
	if len(data) < 3 {
		return nil, nil
	}
	count, size := int(binary.BigEndian.Uint16(data)), int(data[2])
	elements := 3 + (count+1)*size
	if count == 0 || elements > len(data) {
		return nil, nil
	}
	end := func(i int) int {
		return min(len(data), elements+max(0, int(cmap.Code(data[3+i*size:][:size]))-1))
	}
	return data[elements:end(1)], data[end(count):]
}

// encodingOffset picks the place of the encoding from a CFF font's top dictionary.
type encodingOffset int

func (*encodingOffset) Context() interpreter.Context { return interpreter.TopDict }

func (o *encodingOffset) Apply(state *interpreter.Machine, operator interpreter.Operator) error {
	const encoding = 16
	if operator == (interpreter.Operator{Operator: encoding}) && state.ArgStack.Top > 0 {
		*o = encodingOffset(max(0, min(state.ArgStack.Pop(), object.MaxStream)))
	}
	state.ArgStack.Clear()
	return nil
}

// trueType is what an embedded TrueType or OpenType font says of its glyphs.
type trueType struct {
	characters map[uint32]rune
	// ofCode is the glyph of each byte, if the font has such a table.
	ofCode [256]uint8
}

func loadTrueType(descriptor object.Value) *trueType {
	program, err := descriptor.Get("FontFile2").Bytes()
	if err != nil {
		program, _ = descriptor.Get("FontFile3").Bytes()
	}
	return parseTrueType(program)
}

func parseTrueType(program []byte) *trueType {
	t := &trueType{characters: map[uint32]rune{}}
	loader, err := opentype.NewLoader(bytes.NewReader(program))
	if err != nil {
		return t
	}
	raw, _ := loader.RawTable(opentype.MustNewTag("cmap")) // subsets often have none
	parsed, _, _ := opentypetables.ParseCmap(raw)
	// The Macintosh table of a subset holds the file's codes, not characters.
	var unicodeTables opentypetables.Cmap
	for _, record := range parsed.Records {
		if bytewise, ok := record.Subtable.(opentypetables.CmapSubtable0); ok {
			t.ofCode = bytewise.GlyphIdArray
		} else if record.PlatformID != opentypetables.PlatformMac {
			unicodeTables.Records = append(unicodeTables.Records, record)
		}
	}
	characters, _, err := opentypefont.ProcessCmap(unicodeTables, opentypetables.FPNone)
	if err != nil {
		return t
	}
	const most = 1 << 18
	for all, n := characters.Iter(), 0; all.Next() && n < most; n++ {
		r, glyph := all.Char()
		if earlier, taken := t.characters[uint32(glyph)]; glyph != 0 && r >= ' ' && (!taken || r < earlier) {
			t.characters[uint32(glyph)] = r
		}
	}
	return t
}

func (t *trueType) textOfGlyph(glyph uint32) string {
	if r, ok := t.characters[glyph]; ok {
		return string(r)
	}
	return ""
}

func (t *trueType) textOfCode(code byte) string { return t.textOfGlyph(uint32(t.ofCode[code])) }
