package bench

import (
	"testing"
	"time"

	"github.com/tetratelabs/wazero"

	"github.com/spanseal/spanseal/host/internal/sandbox/rewrite"
	"github.com/spanseal/spanseal/plugins/builds"
)

// BenchmarkComputeLoad reports what metering adds to the first load of the
// default plugin, as ratios to the original's size and time to compile.
func BenchmarkComputeLoad(b *testing.B) {
	original, _ := builds.Module("lexical")
	compile := func(module []byte) time.Duration {
		runtime, start := wazero.NewRuntime(b.Context()), time.Now()
		defer runtime.Close(b.Context())
		if _, err := runtime.CompileModule(b.Context(), module); err != nil {
			b.Fatal(err)
		}
		return time.Since(start)
	}
	var rewriting, plain, metered time.Duration
	for b.Loop() {
		start := time.Now()
		rewritten, err := rewrite.Rewrite(original)
		if err != nil {
			b.Fatal(err)
		}
		rewriting += time.Since(start)
		plain += compile(original)
		metered += compile(rewritten.Binary)
		b.ReportMetric(float64(len(rewritten.Binary))/float64(len(original)), "x-size")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rewriting.Seconds()*1000/float64(b.N), "rewrite-ms")
	b.ReportMetric(metered.Seconds()/plain.Seconds(), "x-compile")
}
