package pdf

import (
	"bytes"
	"slices"
	"unicode/utf16"
)

// cmap is a character map: from codes to text, or to character ids.
type cmap struct {
	// spaces says how many bytes each code has.
	spaces []codeSpace
	text   map[uint32]string
	ranges []codeRange
}

type codeSpace struct{ low, high []byte }

// codeRange maps its codes to consecutive texts or ids.
type codeRange struct {
	low, high uint32
	units     []uint16
	id        uint32
}

func parseCMap(data []byte) cmap {
	m := cmap{text: map[uint32]string{}}
	s := scanner{data: data}
	for operator := s.next(); operator != nil; operator = s.next() {
		switch list := s.operands; string(operator) {
		case "endcodespacerange":
			for ; len(list) >= 2; list = list[2:] {
				if n := len(list[0].text); 1 <= n && n <= 4 && len(list[1].text) == n {
					m.spaces = append(m.spaces, codeSpace{bytes.Clone(list[0].text), bytes.Clone(list[1].text)})
				}
			}
		case "endbfchar":
			for ; len(list) >= 2; list = list[2:] {
				m.text[codeOf(list[0].text)] = decodeUTF16(list[1].text)
			}
		case "endbfrange":
			for len(list) >= 3 {
				list = m.addTextRange(list)
			}
		case "endcidchar":
			for ; len(list) >= 2; list = list[2:] {
				m.ranges = append(m.ranges, codeRange{low: codeOf(list[0].text), high: codeOf(list[0].text), id: uint32(list[1].number)})
			}
		case "endcidrange":
			for ; len(list) >= 3; list = list[3:] {
				m.ranges = append(m.ranges, codeRange{low: codeOf(list[0].text), high: codeOf(list[1].text), id: uint32(list[2].number)})
			}
		}
	}
	return m
}

// addTextRange takes one range from the list, and returns the rest.
func (m *cmap) addTextRange(list []token) []token {
	low, high := codeOf(list[0].text), codeOf(list[1].text)
	if list[2].kind != bracketToken {
		m.ranges = append(m.ranges, codeRange{low: low, high: high, units: utf16Units(list[2].text)})
		return list[3:]
	}
	for list = list[3:]; len(list) > 0 && list[0].kind == stringToken; list = list[1:] {
		m.text[low] = decodeUTF16(list[0].text)
		low++
	}
	return list[min(1, len(list)):]
}

func (m *cmap) rangeOf(code uint32) (codeRange, bool) {
	for _, r := range slices.Backward(m.ranges) {
		if r.low <= code && code <= r.high {
			return r, true
		}
	}
	return codeRange{}, false
}

func (m *cmap) textOf(code uint32) (string, bool) {
	if text, ok := m.text[code]; ok {
		return text, true
	}
	r, _ := m.rangeOf(code)
	if len(r.units) == 0 {
		return "", false
	}
	units := slices.Clone(r.units)
	units[len(units)-1] += uint16(code - r.low)
	return string(utf16.Decode(units)), true
}

// codeSize returns the bytes of the code that starts shown, two if in doubt.
func (m *cmap) codeSize(shown []byte) int {
	for _, space := range m.spaces {
		n := 0
		for n < min(len(space.low), len(shown)) && space.low[n] <= shown[n] && shown[n] <= space.high[n] {
			n++
		}
		if n == len(space.low) {
			return n
		}
	}
	return min(2, len(shown))
}

func codeOf(data []byte) (code uint32) {
	for _, b := range data {
		code = code<<8 | uint32(b)
	}
	return code
}

func utf16Units(data []byte) (units []uint16) {
	for pair := range slices.Chunk(data, 2) {
		units = append(units, uint16(codeOf(pair)))
	}
	return units
}

func decodeUTF16(data []byte) string { return string(utf16.Decode(utf16Units(data))) }
