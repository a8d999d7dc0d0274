//go:build unix

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// These figures come from programs that need their package's internals.

// goOutput returns what a go command prints in the root of the checkout.
func goOutput(b *testing.B, args ...string) string {
	var out strings.Builder
	command := exec.Command("go", args...)
	command.Dir, command.Stdout = "../..", &out
	finish(b, command)
	return out.String()
}

func matches(b *testing.B, pattern, text string) [][]string {
	found := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
	if found == nil {
		b.Fatalf("no %s in\n%s", pattern, text)
	}
	return found
}

// retabulate makes a table of one that a program has printed.
func retabulate(b *testing.B, printed string) {
	head, rows, _ := strings.Cut(regexp.MustCompile(`(\S)  +`).ReplaceAllString(strings.TrimSpace(printed), "$1\t"), "\n")
	newTable(b, head).row("%s", rows)
}

// BenchmarkFalseClaims tabulates the tests that hold the default check to its targets.
func BenchmarkFalseClaims(b *testing.B) {
	t := newTable(b, "claims\tvalidated\tproposed\trejected\tof\ttarget")
	testkit.Data(b, "xquad")
	testkit.Data(b, "wice")
	for _, row := range matches(b, `\.go:\d+: (.*\t.*)`, goOutput(b, "test", "-count=1", "-v", "-run", "^TestFalseClaims", "./host")) {
		t.row("%s", row[1])
	}
}

// BenchmarkParaphrases tabulates the test of the model that judges claims.
func BenchmarkParaphrases(b *testing.B) {
	t := newTable(b, "claims validated\ttrue\tfalse")
	testkit.Models(b)
	testkit.Data(b, "wice")
	log := goOutput(b, "test", "-count=1", "-v", "-run", "^TestFigures$", "./plugins/semantic/internal/judge")
	for _, row := range matches(b, `(?s)RUN +TestFigures/(\S+).*?: (\d+ of \d+) true, (\d+ of \d+) false`, log) {
		t.row("%s\t%s\t%s", strings.ReplaceAll(row[1], "_", " "), row[2], row[3])
	}
}

// BenchmarkSmallModel tabulates what becomes of questions to a real chat model.
func BenchmarkSmallModel(b *testing.B) {
	if os.Getenv("SPANSEAL_TEST_CHAT") == "" {
		b.Skip("needs the folder that .ci/chat-model fills, in SPANSEAL_TEST_CHAT")
	}
	b.Setenv("SPANSEAL_BENCH_SUITE", testkit.Data(b, "xquad/en"))
	log := goOutput(b, "test", "-run", "^$", "-bench", "RealModel", "-benchtime", "1x", "./cmd/spanseal")
	retabulate(b, matches(b, `QUESTIONS.*(?:\n.*answerable.*)+`, log)[0][0])
}

// BenchmarkSemanticQuality gives the figures of the semantic plugin's fit. That
// keeps what the models have said, so only its first run is slow.
func BenchmarkSemanticQuality(b *testing.B) {
	pulled, byRole := testkit.Models(b), b.TempDir()
	b.Setenv("SPANSEAL_MODELS", pulled)
	var models []struct {
		Set    string `json:"set"`
		Role   string `json:"role"`
		Digest string `json:"sha256"`
	}
	buildProcess(b).decode(b, &models, "models", "list")
	cache := filepath.Join(must.Get(os.UserCacheDir()), "spanseal-fit")
	for _, model := range models {
		if model.Digest == "" {
			b.Skipf("needs the %s models in SPANSEAL_TEST_MODELS", model.Set)
		}
		must.OK(b, os.MkdirAll(filepath.Join(byRole, model.Set), 0o700))
		must.OK(b, os.Symlink(filepath.Join(pulled, "packed", model.Digest), filepath.Join(byRole, model.Set, model.Role)))
		cache += "-" + model.Digest[:8]
	}
	must.OK(b, os.MkdirAll(cache, 0o700))
	retabulate(b, goOutput(b, "run", "./plugins/semantic/fit", "-data", filepath.Dir(testkit.Data(b, "xquad")), "-cache", cache,
		"-english", filepath.Join(byRole, "english"), "-multilingual", filepath.Join(byRole, "multilingual")))
}
