package plugin

import (
	"context"
	_ "embed"
	"errors"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

//go:embed testdata/pieces.wasm
var piecesModule []byte

func shardOf(texts ...string) []byte {
	var entries []abi.ShardEntry
	for _, text := range texts {
		entries = append(entries, abi.ShardEntry{Text: []byte(text), Size: len(text)})
	}
	return abi.AppendShard(nil, entries)
}

// indexPieces indexes a shard as a new process would. Each of its texts is a piece.
func indexPieces(ctx context.Context, t *testing.T, cacheDir string, shard []byte, progress func(done, total int)) (Derived, error) {
	t.Helper()
	loader, _ := newLoader(t, cacheDir)
	p := load(t, loader, "p", Source{Module: piecesModule, Description: []byte(`{"abi": 1, "name": "p", "version": "1",
		"functions": [{"name": "search", "kind": "retriever", "index": "index", "piece": "piece"}]}`)})
	return p.Index(ctx, "index", []byte(`{"shard":0,"chunking":{}}`), []blob.Blob{blob.Of(shard)}, progress)
}

func mustIndex(t *testing.T, cacheDir string, shard []byte) Derived {
	t.Helper()
	derived, err := indexPieces(t.Context(), t, cacheDir, shard, func(int, int) {})
	if err != nil {
		t.Fatal(err)
	}
	return derived
}

func cachedCalls(cacheDir string) int {
	files, _ := filepath.Glob(filepath.Join(cacheDir, "calls", "*"))
	return len(files)
}

func TestAnEditCostsOnlyItsOwnPiece(t *testing.T) {
	dir := t.TempDir()
	first := mustIndex(t, dir, shardOf("-a", "-b\xff", "-c"))
	if index, err := blob.ReadAll(first.Created[0]); err != nil || string(index) != "head-a-b\xff-c" {
		t.Fatalf("the index is %q, %v", index, err)
	}
	wantSame(t, mustIndex(t, dir, shardOf("-a", "-b\xff", "-c")), first, true)

	before, edited := cachedCalls(dir), shardOf("-a", "-new", "-c")
	wantSame(t, mustIndex(t, dir, edited), mustIndex(t, "", edited), false)
	if added := cachedCalls(dir) - before; added != 2 {
		t.Errorf("%d calls were added, not the shard's and one piece", added)
	}
}

func TestAnInterruptedIndexKeepsItsPieces(t *testing.T) {
	texts := make([]string, 500)
	for i := range texts {
		texts[i] = strconv.Itoa(i)
	}
	const stopAt = 20
	dir, shard := t.TempDir(), shardOf(texts...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := indexPieces(ctx, t, dir, shard, func(done, _ int) {
		if done == stopAt {
			cancel()
		}
	})
	if kept := cachedCalls(dir); !errors.Is(err, context.Canceled) || kept < stopAt || kept >= len(texts) {
		t.Fatalf("%d pieces were kept, after %v", kept, err)
	}
	wantSame(t, mustIndex(t, dir, shard), mustIndex(t, "", shard), false)
}

func TestAnIndexFailsWithItsFirstBadPiece(t *testing.T) {
	failed, short := mustIndex(t, "", shardOf("a", "", "b", "c")), mustIndex(t, "", shardOf("a", "", "bc", ""))
	if fault := failed.Call.Fault; fault == nil || fault.Code != abi.Trap || len(failed.Created) > 0 || failed.Call.Fuel != short.Call.Fuel {
		t.Errorf("got %+v\nand %+v", failed.Call, short.Call)
	}
	if fault := mustIndex(t, "", []byte("no shard")).Call.Fault; fault == nil || fault.Code != abi.InvalidOutput {
		t.Errorf("pieces that are no shard gave %v", fault)
	}
}

func TestOnlyItsOwnFilesCostAPiece(t *testing.T) {
	dir := t.TempDir()
	index := func(embedder, judge string) (added int) {
		recorded, blobs, err := Describe("p", Source{Module: piecesModule, Description: []byte(`{"abi": 1, "name": "p", "version": "1", "functions":
			[{"name": "search", "kind": "retriever", "index": "index", "piece": "piece", "piece_files": ["embedder"]}]}`)})
		must.Do(err)
		recorded.Files = map[string]record.Digest{"embedder": blobs.Add([]byte(embedder)), "judge": blobs.Add([]byte(judge))}
		loader, _ := newLoader(t, dir)
		p, before := must.Get(loader.LoadDescribed(t.Context(), recorded, blobs)), cachedCalls(dir)
		if seen := must.Get(p.withOnlyFiles([]string{"embedder"})).config.Files; len(seen) != 1 || len(p.config.Files) != 2 {
			t.Errorf("a piece can open %q", seen)
		}
		must.Get(p.Index(t.Context(), "index", []byte(`{"shard":0,"chunking":{}}`), []blob.Blob{blob.Of(shardOf("a", "b"))}, func(int, int) {}))
		return cachedCalls(dir) - before
	}
	if first, judge, embedder := index("e1", "j1"), index("e1", "j2"), index("e2", "j2"); first != 3 || judge != 1 || embedder != 3 {
		t.Errorf("%d calls at first, %d with another judge, and %d with another embedder", first, judge, embedder)
	}
}
