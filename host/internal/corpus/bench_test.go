package corpus

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func sciFact(b *testing.B) string { return filepath.Join(testkit.Data(b, "scifact"), "corpus.jsonl") }

// copies writes SciFact so many times over, under new ids.
func copies(b *testing.B, times int) string {
	lines := string(must.Get(os.ReadFile(sciFact(b))))
	file := must.Get(os.Create(filepath.Join(b.TempDir(), "corpus.jsonl")))
	defer file.Close()
	w := bufio.NewWriter(file)
	for i := range times {
		must.Get(strings.NewReplacer(`{"_id": "`, fmt.Sprintf(`{"_id": "%d-`, i)).WriteString(w, lines))
	}
	must.OK(b, w.Flush())
	return file.Name()
}

// BenchmarkPin pins into an empty store, and again as a new process would.
func BenchmarkPin(b *testing.B) {
	const paragraph = "Records are kept for seven years. After that they are destroyed.\n\n"
	for _, corpus := range []struct {
		name  string
		write func(*testing.B) string
	}{
		{"scifact", sciFact},
		{"10000 files", func(b *testing.B) string {
			small := files{}
			for i := range 10_000 {
				small[fmt.Sprintf("%d/%d.md", i%100, i)] = "# Title\n\n" + strings.Repeat(paragraph, 15)
			}
			return small.write(b, b.TempDir())
		}},
		{"50MB document", func(b *testing.B) string {
			return files{"a.txt": strings.Repeat(paragraph, 50e6/len(paragraph))}.write(b, b.TempDir())
		}},
		{"100MB", func(b *testing.B) string { return copies(b, 13) }},
		{"1GB", func(b *testing.B) string { return copies(b, 125) }},
	} {
		b.Run(corpus.name, func(b *testing.B) {
			source, blobs, cache := Source{Path: corpus.write(b)}, b.TempDir(), b.TempDir()
			for _, state := range []string{"cold", "warm"} {
				b.Run(state, func(b *testing.B) {
					for b.Loop() {
						if state == "cold" {
							b.StopTimer()
							must.OK(b, os.RemoveAll(blobs))
							b.StartTimer()
						}
						s := must.Get(Pin(b.Context(), source, Options{Blobs: blob.NewStore(blobs), CacheDir: cache}))
						b.SetBytes(s.Listing().Text.Bytes)
					}
				})
			}
		})
	}
}

func BenchmarkSnapshot(b *testing.B) {
	s := pin(b, Source{Path: sciFact(b)}, Options{})
	b.Run("check", func(b *testing.B) {
		for b.Loop() {
			must.OK(b, s.Check(b.Context()))
		}
	})
	b.Run("hash", func(b *testing.B) {
		for b.Loop() {
			for _, digest := range s.Shards() {
				shard := must.Get(s.source.Open(digest))
				must.Get(blob.Sum(io.NewSectionReader(shard, 0, shard.Size())))
			}
		}
	})
	b.Run("find", func(b *testing.B) {
		for b.Loop() {
			must.Get(s.text.find("4983"))
		}
	})
	b.Run("cut", func(b *testing.B) {
		for b.Loop() {
			must.Get(s.Cut("4983", abi.Span{100, 700}))
		}
	})
}
