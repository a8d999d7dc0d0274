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

// rustCompiler builds plugins with cargo, offline. Its output depends on the
// source and the Rust version, and not on the folder or environment.
type rustCompiler Options

var rustProfile = []string{
	"CARGO_INCREMENTAL=0", "CARGO_PROFILE_RELEASE_OPT_LEVEL=3", "CARGO_PROFILE_RELEASE_LTO=true",
	"CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1", "CARGO_PROFILE_RELEASE_DEBUG=false", "CARGO_PROFILE_RELEASE_STRIP=true",
}

// rustDebugProfile overrides rustProfile. Less would leave inlined functions without their paths.
var rustDebugProfile = []string{"CARGO_PROFILE_RELEASE_DEBUG=1", "CARGO_PROFILE_RELEASE_STRIP=false"}

// Build compiles the cdylib in dir, and returns its module.
//
// Cargo reads config files in its home and above its working folder, and cannot
// be told not to. So the user's cargo only gathers the dependencies, and the
// build has an empty home and works at the root of the file system.
func (r rustCompiler) Build(ctx context.Context, dir string) ([]byte, error) {
	whole, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	user, target := shell{dir, os.Environ()}, filepath.Join(whole, "target")
	vendor := filepath.Join(target, "vendor")
	environment, flags, err := rustSettings(ctx, user, whole, vendor)
	if err != nil {
		return nil, err
	}
	if r.Debug {
		environment = append(environment, rustDebugProfile...)
	}
	sources, err := user.run(ctx, "cargo", "vendor", "--offline", "--respect-source-config", "--versioned-dirs", vendor)
	if err != nil {
		if err = fmt.Errorf("building %s: %w", dir, err); says(err, "offline") {
			err = hint.Wrap(err, "builds are offline; run cargo fetch in %s first", dir)
		}
		return nil, err
	}
	scratch, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	vendored := filepath.Join(scratch, "vendored.toml")
	if err := os.WriteFile(vendored, []byte(sources), 0o600); err != nil {
		return nil, err
	}
	args := []string{
		"build", "--quiet", "--release", "--offline", "--lib", "--target", rustTarget, "--message-format=json-render-diagnostics",
		"--manifest-path", filepath.Join(whole, "Cargo.toml"), "--target-dir", target, "--config", flags,
	}
	if own := filepath.Join(whole, ".cargo"); slices.Contains(filesIn(own, ".toml"), "config.toml") {
		args = append(args, "--config", filepath.Join(own, "config.toml"))
	}
	if r.Portable {
		args = append(args, "--features=spanseal/portable")
	}
	alone := shell{filepath.VolumeName(whole) + string(filepath.Separator), append(environment, "CARGO_HOME="+scratch)}
	messages, err := alone.run(ctx, "cargo", append(args, "--config", vendored)...)
	if err != nil {
		if err = fmt.Errorf("building %s: %w", dir, err); says(err, "registry index was not found") {
			err = hint.Wrap(err, "a build reads only the plugin's own config; give the registry's index under [registries] in %s", filepath.Join(dir, ".cargo", "config.toml"))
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

// rustSettings checks that the target is installed. It returns an environment without
// the user's settings, and a line of config that keeps this machine's paths out of panics.
func rustSettings(ctx context.Context, sh shell, dir, vendor string) (environment []string, flags string, err error) {
	printed, err := sh.run(ctx, "rustc", "--print=sysroot", "--print=target-libdir", "--target", rustTarget)
	if err != nil {
		return nil, "", hint.Wrap(fmt.Errorf("looking for Rust: %w", err), "install it from https://rustup.rs, then run: rustup target add %s", rustTarget)
	}
	sysroot, libraries, _ := strings.Cut(printed, "\n")
	if _, err := os.Stat(libraries); err != nil {
		return nil, "", hint.Wrap(errors.New("the installed Rust lacks the target "+rustTarget), "run: rustup target add %s", rustTarget)
	}
	version, err := sh.run(ctx, "rustc", "-vV")
	if err != nil {
		return nil, "", err
	}
	_, commit, _ := strings.Cut(version, "commit-hash: ")
	commit, _, _ = strings.Cut(commit, "\n")
	// A JSON list of strings is TOML too. Cargo joins it to the plugin's own for the target.
	list, err := json.Marshal([]string{
		// Of those that match a path, the last counts.
		"--remap-path-prefix=" + dir + "=",
		// The standard library has the second name only where its source is not installed.
		"--remap-path-prefix=" + filepath.Join(sysroot, "lib", "rustlib", "src", "rust") + "=/rustc/" + commit,
		"--remap-path-prefix=" + vendor + "=/vendor",
	})
	environment = environmentWithout(func(name string) bool {
		return strings.HasPrefix(name, "CARGO_") || name == "RUSTFLAGS" || name == "RUSTC_BOOTSTRAP"
	})
	// rustup would choose a version by the working folder.
	environment = append(environment, "RUSTUP_TOOLCHAIN="+sysroot)
	return append(environment, rustProfile...), "target." + rustTarget + ".rustflags=" + string(list), err
}
