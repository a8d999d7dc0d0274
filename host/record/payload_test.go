package record_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

type documents map[string]string

func (d documents) Cut(id string, span abi.Span) (string, error) { return d[id][span[0]:span[1]], nil }

func TestPayloadsGiveBackExactBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := bytes.Repeat(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"), rapid.SampledFrom([]int{1, 20_000}).Draw(t, "times"))
		blobs := record.Blobs{}
		if got, err := blobs.Payload(data).Bytes(blobs, nil); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestPayloadsHoldDocumentTextByReference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		docs, texts := documents{}, []string{strings.Repeat("x", rapid.SampledFrom([]int{0, 20_000}).Draw(t, "padding"))}
		var excerpts []record.Excerpt
		for i, text := range rapid.SliceOfN(rapid.String(), 1, 5).Draw(t, "texts") {
			id, text := string(rune('a'+i)), "CANARY"+text
			docs[id], texts = text, append(texts, text)
			excerpts = append(excerpts, record.Excerpt{DocID: id, Span: abi.Span{0, len(text)}, Text: text})
		}
		data, _ := json.Marshal(texts)
		blobs := record.Blobs{}
		payload := blobs.Payload(data, excerpts...)
		if strings.Contains(payload.Text+string(blobs[payload.Blob]), "CANARY") {
			t.Fatal("document text is in the record")
		}
		if got, err := payload.Bytes(blobs, docs); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("got %q, %v", got, err)
		}
		docs["a"] = "c" + docs["a"][1:]
		if _, err := payload.Bytes(blobs, docs); err == nil {
			t.Fatal("a changed document goes unnoticed")
		}
	})
}
