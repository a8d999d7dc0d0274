// Package cmap reads character maps, which say how a font's strings divide into
// codes, and what text or character id each code stands for.
package cmap

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"unicode/utf16"

	"github.com/spanseal/spanseal/plugins/pdf/internal/syntax"
)

// Map is a character map. The zero value maps nothing, and has codes of two bytes.
type Map struct {
	Spaces []Space
	// Uses is the name of the map that this one adds to.
	Uses string
	// ranges are sorted by their lowest codes.
	ranges []codeRange
	// targets holds the UTF-16 of all ranges.
	targets []byte
}

// Space is the codes of one length whose bytes lie between two others'.
type Space struct{ Low, High []byte }

// codeRange maps its codes to consecutive texts or ids.
type codeRange struct {
	low, high, id uint32
	start, end    int // in targets
}

// Parse reads what it can of a map.
func Parse(data []byte) *Map {
	m, s := &Map{}, &syntax.Scanner{Data: data}
	for operator := s.Operator(); operator != nil; operator = s.Operator() {
		switch list := s.Operands; string(operator) {
		case "usecmap":
			if len(list) > 0 {
				m.Uses = string(s.Text(list[0]))
			}
		case "endcodespacerange":
			const most = 100
			for ; len(list) >= 2 && len(m.Spaces) < most; list = list[2:] {
				if low, high := s.Text(list[0]), s.Text(list[1]); 1 <= len(low) && len(low) <= 4 && len(high) == len(low) {
					m.Spaces = append(m.Spaces, Space{bytes.Clone(low), bytes.Clone(high)})
				}
			}
		case "endbfchar", "endcidchar":
			for ; len(list) >= 2; list = list[2:] {
				code := Code(s.Text(list[0]))
				m.add(code, code, s, list[1])
			}
		case "endbfrange", "endcidrange":
			for len(list) >= 3 {
				list = m.addRange(s, list)
			}
		}
	}
	byLow := func(a, b codeRange) int { return cmp.Compare(a.low, b.low) }
	if !slices.IsSortedFunc(m.ranges, byLow) {
		slices.SortFunc(m.ranges, func(a, b codeRange) int { return cmp.Or(byLow(a, b), a.start-b.start) })
	}
	return m
}

func (m *Map) add(low, high uint32, s *syntax.Scanner, target syntax.Token) {
	r := codeRange{low: low, high: high, start: len(m.targets)}
	if target.Kind == syntax.String {
		m.targets = append(m.targets, s.Text(target)...)
	} else if 0 <= target.Number && target.Number < 1<<16 {
		r.id = uint32(target.Number)
	}
	r.end = len(m.targets)
	m.ranges = append(m.ranges, r)
}

// addRange takes one range from the list, and returns the rest.
func (m *Map) addRange(s *syntax.Scanner, list []syntax.Token) []syntax.Token {
	low, high := Code(s.Text(list[0])), Code(s.Text(list[1]))
	if list[2].Kind != syntax.Bracket {
		m.add(low, high, s, list[2])
		return list[3:]
	}
	for list = list[3:]; len(list) > 0 && list[0].Kind == syntax.String; list = list[1:] {
		m.add(low, low, s, list[0])
		low++
	}
	return list[min(1, len(list)):]
}

func (m *Map) find(code uint32) (codeRange, bool) {
	// Ranges should not overlap, but some maps make exceptions within a wide one.
	const exceptions = 256
	after := sort.Search(len(m.ranges), func(i int) bool { return m.ranges[i].low > code })
	for i := after - 1; i >= max(0, after-exceptions); i-- {
		if code <= m.ranges[i].high {
			return m.ranges[i], true
		}
	}
	return codeRange{}, false
}

// Text returns what a code stands for, if the map says.
func (m *Map) Text(code uint32) (string, bool) {
	r, ok := m.find(code)
	var units []uint16
	const longest = 512
	for pair := range slices.Chunk(m.targets[r.start:min(r.end, r.start+longest)], 2) {
		units = append(units, uint16(Code(pair)))
	}
	if len(units) > 0 {
		units[len(units)-1] += uint16(code - r.low)
	}
	return string(utf16.Decode(units)), ok
}

// ID returns the character id of a code, which is the code if the map has none.
func (m *Map) ID(code uint32) uint32 {
	r, _ := m.find(code)
	return r.id + code - r.low
}

// CodeSize returns the bytes of the code that starts shown, two if in doubt.
func (m *Map) CodeSize(shown []byte) int {
	for _, space := range m.Spaces {
		n := 0
		for n < min(len(space.Low), len(shown)) && space.Low[n] <= shown[n] && shown[n] <= space.High[n] {
			n++
		}
		if n == len(space.Low) {
			return n
		}
	}
	return min(2, len(shown))
}

// Code returns the number that some bytes make.
func Code(data []byte) (code uint32) {
	for _, b := range data {
		code = code<<8 | uint32(b)
	}
	return code
}
