package symbols

import (
	"encoding/binary"
	"slices"
	"unicode/utf16"
)

// quickJSVersion is the build of the engine whose structs have the fields below.
// The kit pins it. Another still gives the stack of an uncaught error, which is text.
const quickJSVersion = "quickjs-wasi 3.11.1"

// Offsets of fields, by struct.
const (
	runtimeAtoms, runtimeFrame                = 568, 660
	frameCaller, frameFunction, frameCounter  = 0, 8, 28
	objectClass, objectValues, objectBytecode = 10, 16, 24
	stringLength, stringCharacters            = 0, 24

	bytecodeStart, bytecodeSize                = 12, 16
	bytecodeFile, bytecodeLine, bytecodeColumn = 56, 60, 64
	bytecodeStepsSize, bytecodeSteps           = 72, 76
)

// bytecodeClasses are those of functions, generators and their async forms.
var bytecodeClasses = []uint16{13, 17, 55, 59}

// maxSteps is the most bytes of one function's table of lines that are read.
const maxSteps = 256 << 10

// heap is a module's memory. What lies outside it reads as nothing.
type heap []byte

func (h heap) bytes(at, length uint32) []byte {
	if uint64(at)+uint64(length) > uint64(len(h)) {
		return nil
	}
	return h[at:][:length]
}

func (h heap) word(at uint32) uint32 {
	if b := h.bytes(at, 4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// nameOf returns the address of a function's name, or zero. It is the second
// property, after the length, and a value has its tag in its second word.
func (h heap) nameOf(function uint32) uint32 {
	const valueSize, stringTag = 8, -7
	if name := h.word(function+objectValues) + valueSize; int32(h.word(name+4)) == stringTag {
		return h.word(name)
	}
	return 0
}

// text returns the string at an address.
func (h heap) text(at uint32) string {
	if at == 0 {
		return ""
	}
	const wide = 1 << 31 // or else it is Latin-1
	length := h.word(at + stringLength)
	units := make([]uint16, min(length&^wide, maxName))
	for i := range uint32(len(units)) {
		if length&wide != 0 {
			units[i] = uint16(h.word(at + stringCharacters + 2*i))
		} else {
			units[i] = uint16(uint8(h.word(at + stringCharacters + i)))
		}
	}
	return string(utf16.Decode(units))
}

// scriptPlace is an instruction of a function's bytecode. The addresses of the
// names tell apart functions that have had the same bytecode's.
type scriptPlace struct{ bytecode, counter, name, file uint32 }

// running follows the engine's frames. What a built-in function spends goes to its caller.
func (s *scriptTable) running(h heap) (stack []*Location) {
	runtime := h.word(s.State)
	frame := h.word(runtime + runtimeFrame)
	for i := 0; i < MaxStack && runtime != 0 && frame != 0; i, frame = i+1, h.word(frame+frameCaller) {
		function := h.word(frame + frameFunction)
		if !slices.Contains(bytecodeClasses, uint16(h.word(function+objectClass))) {
			continue
		}
		bytecode := h.word(function + objectBytecode)
		// The counter is that of the instruction after the last call, and unset before the first.
		counter := min(h.word(frame+frameCounter)-h.word(bytecode+bytecodeStart)-1, h.word(bytecode+bytecodeSize))
		file := h.word(h.word(runtime+runtimeAtoms) + 4*h.word(bytecode+bytecodeFile))
		place := scriptPlace{bytecode, counter, h.nameOf(function), file}
		if s.known[place] == nil {
			line, column := h.position(place)
			s.known[place] = &Location{Frames: []Frame{s.frame(h.text(place.name), h.text(place.file), line, column)}}
		}
		stack = append(stack, s.known[place])
	}
	return stack
}

// position returns the line and column of an instruction, or else of its function.
// They are kept as steps, each of which moves the counter, the line and the column.
func (h heap) position(place scriptPlace) (line, column int) {
	line, column = int(h.word(place.bytecode+bytecodeLine)), int(h.word(place.bytecode+bytecodeColumn))
	if place.counter == h.word(place.bytecode+bytecodeSize) {
		return line, column
	}
	steps := h.bytes(h.word(place.bytecode+bytecodeSteps), min(h.word(place.bytecode+bytecodeStepsSize), maxSteps))
	unsigned := func() int {
		value, size := binary.Uvarint(steps)
		steps = steps[max(size, 0):]
		return int(value)
	}
	signed := func() int {
		value := unsigned()
		return value>>1 ^ -(value & 1)
	}
	for counter := 0; len(steps) > 0; {
		// A first byte other than zero holds a small move of both counter and line.
		const lineMoves = 5
		both := int(steps[0]) - 1
		steps = steps[1:]
		var down int
		if both < 0 {
			counter += unsigned()
			down = signed()
		} else {
			counter += both / lineMoves
			down = both%lineMoves - 1
		}
		if counter > int(place.counter) {
			break
		}
		line, column = line+down, column+signed()
	}
	return line, column
}
