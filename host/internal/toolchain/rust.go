package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/hint"
)

const rustTarget = "wasm32-unknown-unknown"

// Rust builds plugins with cargo, offline. Its output depends on the source and
// the Rust version, and not on the folder or environment.
type Rust struct{ Portable bool }

// rustProfile outranks the cargo config files in the user's home and in the
// folders above the plugin's, which would otherwise change its digest.
var rustProfile = []string{
	"CARGO_INCREMENTAL=0", "CARGO_PROFILE_RELEASE_OPT_LEVEL=3", "CARGO_PROFILE_RELEASE_LTO=true",
	"CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1", "CARGO_PROFILE_RELEASE_DEBUG=false", "CARGO_PROFILE_RELEASE_STRIP=true",
}

// Build compiles the cdylib in dir, and returns its module.
func (r Rust) Build(ctx context.Context, dir string) ([]byte, error) {
	sh := shell{dir, environmentWithout(func(name string) bool {
		return strings.HasPrefix(name, "CARGO_PROFILE_") || name == "RUSTC_BOOTSTRAP"
	})}
	flags, err := rustFlags(ctx, sh)
	if err != nil {
		return nil, err
	}
	// The encoded flags outrank RUSTFLAGS and every cargo config file.
	sh.environment = slices.Concat(sh.environment, rustProfile, []string{"CARGO_ENCODED_RUSTFLAGS=" + strings.Join(flags, "\x1f")})
	args := []string{"build", "--quiet", "--release", "--offline", "--lib", "--target", rustTarget, "--message-format=json-render-diagnostics"}
	if r.Portable {
		args = append(args, "--features=spanseal/portable")
	}
	messages, err := sh.run(ctx, "cargo", args...)
	if err != nil {
		if err = fmt.Errorf("building %s: %w", dir, err); says(err, "offline") {
			err = hint.Wrap(err, "builds are offline; run cargo fetch in %s first", dir)
		}
		return nil, err
	}
	// The plugin is built last, after all that it depends on.
	for _, line := range slices.Backward(strings.Split(messages, "\n")) {
		var artifact struct {
			Filenames []string `json:"filenames"`
		}
		if err := json.Unmarshal([]byte(line), &artifact); err != nil {
			return nil, fmt.Errorf("reading what cargo printed: %w", err)
		}
		for _, path := range artifact.Filenames {
			if filepath.Ext(path) == ".wasm" {
				return os.ReadFile(path)
			}
		}
	}
	return nil, hint.Wrap(fmt.Errorf("building %s: cargo made no module", dir), `set crate-type = ["cdylib"] under [lib] in Cargo.toml`)
}

// rustFlags checks that the target is installed, and returns the flags that keep
// this machine's paths out of the messages of panics.
func rustFlags(ctx context.Context, sh shell) ([]string, error) {
	printed, err := sh.run(ctx, "rustc", "--print=sysroot", "--print=target-libdir", "--target", rustTarget)
	if err != nil {
		return nil, hint.Wrap(fmt.Errorf("looking for Rust: %w", err), "install it from https://rustup.rs, then run: rustup target add %s", rustTarget)
	}
	sysroot, libraries, _ := strings.Cut(printed, "\n")
	if _, err := os.Stat(libraries); err != nil {
		return nil, hint.Wrap(errors.New("the installed Rust lacks the target "+rustTarget), "run: rustup target add %s", rustTarget)
	}
	version, err := sh.run(ctx, "rustc", "-vV")
	if err != nil {
		return nil, err
	}
	_, commit, _ := strings.Cut(version, "commit-hash: ")
	commit, _, _ = strings.Cut(commit, "\n")
	cargoHome := os.Getenv("CARGO_HOME")
	if home, err := os.UserHomeDir(); err == nil && cargoHome == "" {
		cargoHome = filepath.Join(home, ".cargo")
	}
	// The standard library has the second name only where its source is not installed.
	flags := []string{"--remap-path-prefix=" + filepath.Join(sysroot, "lib", "rustlib", "src", "rust") + "=/rustc/" + commit}
	if cargoHome != "" {
		flags = append(flags, "--remap-path-prefix="+cargoHome+"=/cargo")
	}
	return flags, nil
}
