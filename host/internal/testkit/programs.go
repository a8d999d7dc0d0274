package testkit

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// Compiler demands what builds plugins in "go", "rust", "c" or "ts".
func Compiler(t testing.TB, language string) {
	t.Helper()
	switch language {
	case "c":
		Tool(t, "clang")
		Tool(t, "wasm-ld")
	case "ts":
		Tool(t, "node")
		download(t, "npm's registry", exec.Command(Tool(t, "npm"), "cache", "add", "--prefer-offline", "--fetch-retries=0", "quickjs-wasi"))
	case "rust":
		Tool(t, "cargo")
		libraries := run(t, exec.Command(Tool(t, "rustc"), "--print=target-libdir", "--target=wasm32-unknown-unknown"))
		if _, err := os.Stat(libraries); err != nil {
			missing(t, "Rust's target wasm32-unknown-unknown")
		}
		// This example's lock has the kit's crates too.
		fetch := exec.Command("cargo", "fetch", "--locked")
		fetch.Dir = filepath.Join(ModuleDir(t, "github.com/spanseal/spanseal"), "examples", "plugins", "holidays")
		download(t, "crates from their registry", fetch)
	}
}

// downloaded has what has been fetched, since a test may then point its tool elsewhere.
var downloaded sync.Map

// download runs a command that fetches what, unless one has done so before.
func download(t testing.TB, what string, command *exec.Cmd) {
	t.Helper()
	if _, done := downloaded.Load(what); done {
		return
	}
	if printed, err := command.CombinedOutput(); err != nil {
		missing(t, what+": "+string(printed))
	}
	downloaded.Store(what, true)
}

// Registry runs the reference OCI registry on loopback until it is stopped or the
// test ends. It holds nothing, and asks for no login.
func Registry(t testing.TB) (address string, stop func()) {
	t.Helper()
	program, config := Tool(t, "docker-registry"), filepath.Join(t.TempDir(), "config.yml")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address = free.Addr().String()
	_ = free.Close() // it only chose the port
	if err := os.WriteFile(config, fmt.Appendf(nil, "version: 0.1\nstorage: {inmemory: {}}\nhttp: {addr: %q}\n", address), 0o600); err != nil {
		t.Fatal(err)
	}
	server := exec.Command(program, "serve", config)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() { _, _ = server.Process.Kill(), server.Wait() })
	t.Cleanup(stop)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if connection, err := net.Dial("tcp", address); err == nil {
			_ = connection.Close()
			return address, stop
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// Program returns the path of a module that .ci/run has fetched from npm.
func Program(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(os.Getenv("SPANSEAL_TEST_PROGRAMS"), name)
	if _, err := os.Stat(path); err != nil {
		missing(t, name+" in the folder that SPANSEAL_TEST_PROGRAMS names")
	}
	return path
}
