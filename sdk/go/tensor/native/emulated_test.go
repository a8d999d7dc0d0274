package native_test

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// The other tests of this package, for arm64 and its NEON path.
func TestOnArm64(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" || runtime.GOARCH == "arm64" {
		t.Skip("emulates arm64 on Linux, which is slow")
	}
	qemu, err := exec.LookPath("qemu-aarch64")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs qemu-aarch64")
	} else if err != nil {
		t.Fatal(err)
	}
	test := exec.Command("go", "test", "-exec", qemu, "-v", ".")
	test.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if out, err := test.CombinedOutput(); err != nil || !strings.Contains(string(out), "path neon") {
		t.Fatalf("%v\n%s", err, out)
	}
}
