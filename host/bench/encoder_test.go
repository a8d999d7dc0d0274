//go:build unix

package bench

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/sandbox"
	"github.com/spanseal/spanseal/plugins/builds"
	"github.com/spanseal/spanseal/sdk/go/tensor/native"
)

// embedding is one measurement of a batch of texts.
type embedding struct {
	Wall, CPU time.Duration
	Tokens    int
	// First is the vector of the first text.
	First []float32
}

// BenchmarkEncoder embeds texts with all-MiniLM-L6-v2, in a metered plugin call
// and with ONNX Runtime, on the same cores. Both pool, and only the plugin runs
// a whole tokeniser.
func BenchmarkEncoder(b *testing.B) {
	t := newTable(b, "tokens a second, "+native.Current().Name+"\tspanseal\tONNX Runtime, 32 bits\t8 bits\ttarget 3x\ttarget 1.2x\tcosine\tfuel a token")
	if exec.Command("python3", "-c", "import huggingface_hub, onnx, onnxruntime, sympy").Run() != nil {
		b.Skip("needs python3 with huggingface_hub, onnx, onnxruntime and sympy")
	}
	folder, peer := startEncoderPeer(b)
	plugin := loadEmbedder(b, folder)
	const batchTokens, turns = 3072, 7
	for _, length := range []int{48, 128, 256} {
		texts, fuel := textsOf(batchTokens/length, length), uint64(0)
		ours := func() (e embedding) {
			before := cpuSoFar(b)
			var result sandbox.Result
			e.Wall = timed(func() { result = must.Get(plugin.Call(b.Context(), "embed", []byte(strings.Join(texts, "\n")))) })
			e.CPU, e.First, fuel = cpuSoFar(b)-before, make([]float32, len(result.Output)/4/len(texts)), result.Fuel
			must.Get(binary.Decode(result.Output, binary.LittleEndian, e.First))
			return e
		}
		var last [3]embedding
		never := time.Duration(math.MaxInt64)
		wall, cpu := [3]time.Duration{never, never, never}, [3]time.Duration{never, never, never}
		for range turns {
			last = [3]embedding{ours(), peer(32, texts), peer(8, texts)}
			for i, e := range last {
				wall[i], cpu[i] = min(wall[i], e.Wall), min(cpu[i], e.CPU)
			}
		}
		if last[1].Tokens != batchTokens {
			b.Fatalf("the texts have %d tokens, want %d", last[1].Tokens, batchTokens)
		}
		cosine := 0.0
		for i, v := range last[0].First {
			cosine += float64(v * last[1].First[i])
		}
		speeds := func(d [3]time.Duration) string {
			return fmt.Sprintf("%.0f\t%.0f\t%.0f\t%.2fx\t%.2fx",
				batchTokens/d[0].Seconds(), batchTokens/d[1].Seconds(), batchTokens/d[2].Seconds(), ratio(d[1], d[0]), ratio(d[2], d[0]))
		}
		t.row("sequences of %d\t%s\t%.4f\t%d", length, speeds(wall), cosine, fuel/batchTokens)
		t.row("  a second of CPU\t%s\t\t", speeds(cpu))
	}
}

// textsOf returns texts of common words, each of which is one token. Two more
// tokens mark a text's ends.
func textsOf(count, tokens int) []string {
	words := strings.Fields("the company keeps every record for seven years and staff may take paid leave after one month of work")
	r := rand.New(rand.NewPCG(1, 1))
	return times(count, func() string {
		return strings.Join(times(tokens-2, func() string { return words[r.IntN(len(words))] }), " ")
	})
}

// startEncoderPeer returns the folder of the publisher's files, and a way to ask ONNX Runtime.
func startEncoderPeer(b *testing.B) (folder string, embed func(bits int, texts []string) embedding) {
	peer := exec.Command("python3", "-B", "testdata/encoder/peer.py", fmt.Sprint(runtime.GOMAXPROCS(0)))
	var messages bytes.Buffer
	peer.Stderr = &messages
	input, replies := must.Get(peer.StdinPipe()), json.NewDecoder(must.Get(peer.StdoutPipe()))
	must.OK(b, peer.Start())
	b.Cleanup(func() {
		input.Close()
		if err := peer.Wait(); err != nil {
			b.Errorf("%v\n%s", err, &messages)
		}
	})
	must.OK(b, replies.Decode(&folder))
	return folder, func(bits int, texts []string) (e embedding) {
		must.OK(b, json.NewEncoder(input).Encode(map[string]any{"Bits": bits, "Texts": texts}))
		must.OK(b, replies.Decode(&e))
		return e
	}
}

// loadEmbedder packs the model with the semantic plugin, and gives it to one that only embeds.
func loadEmbedder(b *testing.B, folder string) *sandbox.Plugin {
	engine := must.Get(sandbox.New(b.Context(), sandbox.Options{}))
	b.Cleanup(func() { engine.Close() })
	pack := sandbox.Call{Function: "pack", Input: []byte(`{"role": "embedder", "config": 0, "tokenizer": 1, "weights": 2}`)}
	for _, name := range []string{"config.json", "tokenizer.json", "model.safetensors"} {
		pack.Blobs = append(pack.Blobs, bytes.NewReader(readFile(b, filepath.Join(folder, name))))
	}
	packed := must.Get(must.Get(engine.Load(b.Context(), builds.Named("semantic").Module(), sandbox.Config{})).Do(b.Context(), pack))
	config := sandbox.Config{Files: map[string][]byte{"embedder": packed.Blobs[0]}}
	return must.Get(engine.Load(b.Context(), testkit.BuildGuest(b, "../../plugins/semantic/testdata/embed"), config))
}
