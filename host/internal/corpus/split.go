package corpus

import (
	"bytes"
	"sort"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// split cuts a document into parts that fit a shard. There are never more
// parts than slots, so a shard has one part at most.
func split(document abi.ShardEntry) []abi.ShardEntry {
	text := document.Text
	parts := make([]abi.ShardEntry, min(max(1, (len(text)+shardTarget-1)/shardTarget), fewSlots))
	start := 0
	for i := range parts {
		end := len(text)
		if i < len(parts)-1 {
			end = cutBefore(text, len(text)/len(parts)*(i+1))
		}
		parts[i] = abi.ShardEntry{ID: document.ID, Title: document.Title, Text: text[start:end], Offset: start, Size: len(text)}
		start = end
	}
	parts[0].Extra = document.Extra
	return parts
}

// cutBefore finds the best place to cut text shortly before at.
func cutBefore(text []byte, at int) int {
	const reach = 64 << 10
	for _, end := range []string{"\n\n", "\n\r\n", ".\n", ".\r\n", "\n", "。", ". ", " "} {
		if i := bytes.LastIndex(text[at-reach:at], []byte(end)); i >= 0 {
			return at - reach + i + len(end)
		}
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(text[at]); back++ {
		at--
	}
	return at
}

// splitOutline returns the rows that go beside each part of a text.
func splitOutline(outline abi.Outline, text []abi.ShardEntry) []abi.ShardEntry {
	parts := make([]abi.ShardEntry, len(text))
	for i, part := range text {
		rows := rowsBeside(outline, abi.Span{0, len(part.Text)}.Shift(part.Offset), part.Size)
		parts[i] = abi.ShardEntry{ID: part.ID, Text: slice(outline, rows), Offset: rows[0], Size: len(outline)}
	}
	return parts
}

// rowsBeside returns the bytes of an outline that describe one part of a text
// of that size. A block that crosses a cut is beside both parts.
func rowsBeside(outline abi.Outline, part abi.Span, size int) abi.Span {
	startingAt := func(offset int) int {
		return sort.Search(outline.Len(), func(i int) bool { return outline.Block(i).Span[0] >= offset })
	}
	first, end := startingAt(part[0]), outline.Len()
	if first > 0 {
		if holder := holderOf(outline.Block, first-1); outline.Block(holder).Span[1] > part[0] {
			first = holder
		}
	}
	if part[1] < size {
		end = startingAt(part[1])
	}
	return abi.Span{first * abi.OutlineRow, end * abi.OutlineRow}
}
