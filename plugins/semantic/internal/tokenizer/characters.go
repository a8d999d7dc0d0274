package tokenizer

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// characterMap is SentencePiece's precompiled normaliser, as it is published:
// the size of a trie, the trie as a double array, and the replacements that its
// leaves point to, each ended by a zero byte.
type characterMap struct {
	trie, replacements region
	unit               [4]byte
}

const (
	// maxClusterBytes is the longest cluster that is looked up as a whole.
	maxClusterBytes = 5
	// maxReplacementBytes is well above the longest that Unicode has.
	maxReplacementBytes = 128
)

func openCharacterMap(r region) (m characterMap) {
	if !r.load(m.unit[:], 0) {
		return m
	}
	size := min(int(binary.LittleEndian.Uint32(m.unit[:])), r.size-4)
	m.trie = region{r.blob, r.offset + 4, size}
	m.replacements = region{r.blob, m.trie.end(), r.size - 4 - size}
	return m
}

// next returns what the first size bytes of a text become. They are one
// character, or a short cluster of a character and its marks.
func (m *characterMap) next(text string) (normal string, size int) {
	first, size := utf8.DecodeRuneInString(text)
	if cluster := clusterLength(text); cluster > size && cluster <= maxClusterBytes && bearsMarks(first) {
		if normal, ok := m.replace(text[:cluster]); ok {
			return normal, cluster
		}
	}
	if normal, ok := m.replace(text[:size]); ok {
		return normal, size
	}
	return text[:size], size
}

func bearsMarks(r rune) bool { return !unicode.In(r, unicode.M, unicode.Cc, unicode.Cf) }

// clusterLength counts no further than is needed to tell a short cluster.
func clusterLength(text string) int {
	for offset, r := range text {
		if offset > maxClusterBytes || offset > 0 && !extends(r) {
			return offset
		}
	}
	return len(text)
}

func extends(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.IsMark(r) || unicode.Is(unicode.Join_Control, r))
}

// replace returns the replacement of the shortest prefix that has one, which is
// the rule of the tokenizers library.
func (m *characterMap) replace(text string) (string, bool) {
	const (
		labelBits = 1<<31 | 0xFF
		hasLeaf   = 1 << 8
		valueBits = 1<<31 - 1
	)
	node := childrenOffset(m.unitAt(0))
	for i := range len(text) {
		node ^= uint32(text[i])
		unit := m.unitAt(node)
		if text[i] == 0 || unit&labelBits != uint32(text[i]) {
			break
		}
		node ^= childrenOffset(unit)
		if unit&hasLeaf != 0 {
			return m.replacementAt(int(m.unitAt(node) & valueBits)), true
		}
	}
	return "", false
}

func childrenOffset(unit uint32) uint32 {
	const isScaled = 1 << 9
	if unit&isScaled != 0 {
		return unit >> 10 << 8
	}
	return unit >> 10
}

// unitAt returns zero, which matches no byte, beyond the trie.
func (m *characterMap) unitAt(node uint32) uint32 {
	if !m.trie.load(m.unit[:], 4*int(node)) {
		return 0
	}
	return binary.LittleEndian.Uint32(m.unit[:])
}

func (m *characterMap) replacementAt(offset int) string {
	var replacement []byte
	for next := m.unit[:1]; len(replacement) < maxReplacementBytes; offset++ {
		if !m.replacements.load(next, offset) || next[0] == 0 {
			break
		}
		replacement = append(replacement, next[0])
	}
	return string(replacement)
}
