//go:build unix

package bench

import (
	"bytes"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// BenchmarkCheck has a warm server check answers of five of WiCE's claims, against
// their own sources and five more. Every answer and every source is new to it.
func BenchmarkCheck(b *testing.B) {
	const sentences, passages, answers = 5, 10, 15
	t := newTable(b, "preset\tmedian\tslowest\tCPU each, with start-up\ttarget")
	type labelled struct {
		Source string `json:"source"`
		Claim  string `json:"claim"`
	}
	var claims []labelled
	for line := range bytes.Lines(readFile(b, filepath.Join(testkit.Data(b, "wice"), "claims.jsonl"))) {
		var claim labelled
		must.OK(b, json.Unmarshal(line, &claim))
		claims = append(claims, claim)
	}
	p := buildProcess(b)
	for _, preset := range []string{"lexical", "semantic"} {
		if preset == "semantic" {
			b.Setenv("SPANSEAL_MODELS", testkit.Models(b))
		}
		server := p.serve(b)
		var waits []time.Duration
		for group := range slices.Chunk(claims[:(answers+1)*passages], passages) {
			var answer, sources []string
			for _, claim := range group {
				answer, sources = append(answer, strings.TrimSpace(claim.Claim)), append(sources, claim.Source)
			}
			waits = append(waits, timed(func() {
				status, reply := server.send("/v1/checks", map[string]any{"answer": strings.Join(answer[:sentences], " "), "sources": sources})
				if status != http.StatusOK || bytes.Contains(reply, []byte("failed_calls")) {
					b.Fatalf("%d: %s", status, reply)
				}
			}))
		}
		cpu := server.stop(b)
		t.row("%s\t%v\t%v\t%v\t1 s", preset, median(waits[1:]), slices.Max(waits[1:]), cpu/(answers+1))
	}
}
