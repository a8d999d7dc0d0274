// A spanseal retriever that ranks paragraphs by the words of the query.
package main

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

//go:wasmexport search
func search() int32 { return guest.Search(rank) }

func rank(in abi.SearchInput) (out abi.SearchOutput, err error) {
	words := keywords(in.Query)
	for _, blobs := range in.Shards {
		blob := guest.Blob(blobs.Text)
		read := func(span abi.Span) string { return string(blob.Range(span[0], span.Len())) }
		shard, err := abi.OpenShard(blob, blob.Size())
		if err != nil {
			return out, err
		}
		for i := range shard.Len() {
			part, err := shard.Part(i)
			if err != nil {
				return out, err
			}
			// A hit is only a span of the document. The host cuts the text.
			start := part.Offset
			for paragraph := range strings.SplitSeq(read(part.Text), "\n\n") {
				if score := matches(paragraph, words); score > 0 {
					span := abi.Span{start, start + len(paragraph)}
					out.Hits = append(out.Hits, abi.Hit{DocID: read(part.ID), Span: &span, Score: float64(score)})
				}
				start += len(paragraph) + len("\n\n")
			}
		}
	}
	slices.SortStableFunc(out.Hits, func(a, b abi.Hit) int { return cmp.Compare(b.Score, a.Score) })
	out.Hits = out.Hits[:min(len(out.Hits), in.TopK)]
	return out, nil
}

// keywords returns the words of a text that are long enough to tell, in lower case.
func keywords(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < 4 })
}

// matches counts the words that a text holds.
func matches(text string, words []string) (found int) {
	text = strings.ToLower(text)
	for _, word := range words {
		if strings.Contains(text, word) {
			found++
		}
	}
	return found
}

func main() {}
