//go:build unix

package bench

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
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

// BenchmarkFalseClaims tabulates the tests that hold the default check to its targets.
func BenchmarkFalseClaims(b *testing.B) {
	t := newTable(b, "claims\tvalidated\tproposed\trejected\tof\ttarget")
	testkit.Data(b, "xquad")
	testkit.Data(b, "wice")
	for _, row := range matches(b, `\.go:\d+: (.*\t.*)`, goOutput(b, "test", "-count=1", "-v", "-run", "^TestFalseClaims", "./host")) {
		t.row("%s", row[1])
	}
}
