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

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
)

const rustTarget = "wasm32-unknown-unknown"

// rustCompiler builds plugins with cargo. Its output depends on the source, its
// Cargo.lock and the Rust version, and not on the folder or environment.
type rustCompiler Options

var rustProfile = []string{
	"CARGO_INCREMENTAL=0", "CARGO_PROFILE_RELEASE_OPT_LEVEL=3", "CARGO_PROFILE_RELEASE_LTO=true",
	"CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1", "CARGO_PROFILE_RELEASE_DEBUG=false", "CARGO_PROFILE_RELEASE_STRIP=true",
	// Macros are no part of the module, so builds with and without lines share them.
	"CARGO_PROFILE_RELEASE_BUILD_OVERRIDE_DEBUG=false", "CARGO_PROFILE_RELEASE_BUILD_OVERRIDE_STRIP=true",
}

// rustDebugProfile overrides rustProfile. Less would leave inlined functions without their paths.
var rustDebugProfile = []string{"CARGO_PROFILE_RELEASE_DEBUG=1", "CARGO_PROFILE_RELEASE_STRIP=false"}

// Build compiles the cdylib in dir, and returns its module. Plugins that share
// $CARGO_TARGET_DIR take turns, and compile the crates that they have in common once.
func (r rustCompiler) Build(ctx context.Context, dir string) (module []byte, err error) {
	b := cargoBuild{dir: dir}
	if b.whole, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	b.target = filepath.Join(b.whole, "target")
	if shared := os.Getenv("CARGO_TARGET_DIR"); shared != "" {
		if b.target, err = filepath.Abs(filepath.Join(shared, "spanseal")); err != nil {
			return nil, err
		}
	}
	if b.home, err = os.MkdirTemp("", scratchPrefix); err != nil {
		return nil, err
	}
	defer os.RemoveAll(b.home)
	if err := b.configure(ctx, r.Debug); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(b.target, 0o777); err != nil {
		return nil, err
	}
	err = disk.Exclusively(filepath.Join(b.target, "spanseal.lock"), func() error {
		if err := b.vendor(ctx); err != nil {
			return err
		}
		local, err := b.localCrates(ctx)
		if err != nil {
			return err
		}
		if err := b.takeTarget(ctx, local); err != nil {
			return err
		}
		// A plugin without our kit, such as one with Extism's, is portable as it is.
		module, err = b.compile(ctx, r.Portable && slices.Contains(local, "spanseal"))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("building %s: %w", dir, err)
	}
	return module, nil
}

// cargoBuild is one build of a plugin.
//
// Cargo reads config files in its home and above its working folder, and cannot
// be told not to. So the user's cargo only gathers the dependencies, and the
// build has an empty home and works at the root of the file system.
type cargoBuild struct {
	dir, whole   string // the plugin's folder, as it was given and as a whole path
	target, home string
	alone        shell    // knows none of the user's settings
	args         []string // for each command of that shell
}

func (b *cargoBuild) vendorDir() string { return filepath.Join(b.target, "vendor") }

// folderFlag is the file with the one flag that names the plugin's folder. If cargo
// saw that flag, it would compile every dependency again for each plugin.
func (b *cargoBuild) folderFlag() string { return filepath.Join(b.target, "folder.flag") }

func (b *cargoBuild) cargo(ctx context.Context, args ...string) (string, error) {
	printed, err := b.alone.run(ctx, "cargo", slices.Concat(args, b.args)...)
	if err != nil && says(err, "registry index was not found") {
		err = hint.Wrap(err, "a build reads only the plugin's own config; give the registry's index under [registries] in %s", filepath.Join(b.dir, ".cargo", "config.toml"))
	}
	return printed, err
}

// configure checks that Rust has the target, and keeps the user's settings and
// this machine's paths out of the build.
func (b *cargoBuild) configure(ctx context.Context, debug bool) error {
	user := shell{b.dir, os.Environ()}
	printed, err := user.run(ctx, "rustc", "--print=sysroot", "--print=target-libdir", "--target", rustTarget)
	if err != nil {
		return hint.Wrap(fmt.Errorf("looking for Rust: %w", err), "install it from https://rustup.rs, then run: rustup target add %s", rustTarget)
	}
	sysroot, libraries, _ := strings.Cut(printed, "\n")
	if _, err := os.Stat(libraries); err != nil {
		return hint.Wrap(errors.New("the installed Rust lacks the target "+rustTarget), "run: rustup target add %s", rustTarget)
	}
	version, err := user.run(ctx, "rustc", "-vV")
	if err != nil {
		return err
	}
	_, commit, _ := strings.Cut(version, "commit-hash: ")
	commit, _, _ = strings.Cut(commit, "\n")
	// A JSON list of strings is TOML too. Cargo joins it to the plugin's own for the target.
	flags, err := json.Marshal([]string{
		// Of those that match a path, the last counts.
		"@" + b.folderFlag(),
		"--remap-path-prefix=" + b.target + "=target",
		// The standard library has the second name only where its source is not installed.
		"--remap-path-prefix=" + filepath.Join(sysroot, "lib", "rustlib", "src", "rust") + "=/rustc/" + commit,
		"--remap-path-prefix=" + b.vendorDir() + "=/vendor",
	})
	if err != nil {
		return err
	}
	b.args = []string{
		"--quiet", "--offline", "--manifest-path", filepath.Join(b.whole, "Cargo.toml"),
		"--config", "target." + rustTarget + ".rustflags=" + string(flags),
	}
	if own := filepath.Join(b.whole, ".cargo"); slices.Contains(filesIn(own, ".toml"), "config.toml") {
		b.args = append(b.args, "--config", filepath.Join(own, "config.toml"))
	}

	environment := environmentWithout(func(name string) bool {
		return strings.HasPrefix(name, "CARGO_") || name == "RUSTFLAGS" || name == "RUSTC_BOOTSTRAP"
	})
	// rustup would choose a version by the working folder.
	environment = append(environment, "RUSTUP_TOOLCHAIN="+sysroot, "CARGO_HOME="+b.home, "CARGO_TARGET_DIR="+b.target)
	environment = append(environment, rustProfile...)
	if debug {
		environment = append(environment, rustDebugProfile...)
	}
	b.alone = shell{filepath.VolumeName(b.whole) + string(filepath.Separator), environment}
	return nil
}

// vendor copies the dependencies into the target folder, fetching any that cargo lacks.
func (b *cargoBuild) vendor(ctx context.Context) error {
	sources, err := shell{b.dir, os.Environ()}.run(ctx, "cargo", "vendor", "--respect-source-config", "--versioned-dirs", "--no-delete", b.vendorDir())
	if err != nil {
		if says(err, "offline", "failed to download") {
			err = hint.Wrap(err, "the first build fetches the crates that Cargo.lock names; to build offline, first run cargo fetch in %s", b.dir)
		}
		return err
	}
	vendored := filepath.Join(b.home, "vendored.toml")
	b.args = append(b.args, "--config", vendored)
	return os.WriteFile(vendored, []byte(sources), 0o600)
}

// localCrates names the crates that come from a path: the plugin, its kit, and any others.
func (b *cargoBuild) localCrates(ctx context.Context) (names []string, err error) {
	printed, err := b.cargo(ctx, "metadata", "--format-version=1")
	if err != nil {
		return nil, err
	}
	var metadata struct {
		Packages []struct {
			Name   string `json:"name"`
			Source string `json:"source"`
		} `json:"packages"`
	}
	if err := json.Unmarshal([]byte(printed), &metadata); err != nil {
		return nil, fmt.Errorf("reading what cargo printed: %w", err)
	}
	for _, crate := range metadata.Packages {
		if crate.Source == "" {
			names = append(names, crate.Name)
		}
	}
	return names, nil
}

// takeTarget makes the target folder this plugin's. Cargo knows a local crate by its
// name and the times of its files, so it could take another plugin's for this one's.
func (b *cargoBuild) takeTarget(ctx context.Context, local []string) error {
	flag := "--remap-path-prefix=" + b.whole + "=\n"
	if last, err := os.ReadFile(b.folderFlag()); err == nil && string(last) != flag {
		clean := []string{"clean", "--release", "--target", rustTarget}
		for _, name := range local {
			clean = append(clean, "--package="+name)
		}
		if _, err := b.cargo(ctx, clean...); err != nil {
			return err
		}
	}
	return os.WriteFile(b.folderFlag(), []byte(flag), 0o666)
}

func (b *cargoBuild) compile(ctx context.Context, portableKit bool) ([]byte, error) {
	args := []string{"build", "--release", "--lib", "--target", rustTarget, "--message-format=json-render-diagnostics"}
	if portableKit {
		args = append(args, "--features=spanseal/portable")
	}
	messages, err := b.cargo(ctx, args...)
	if err != nil {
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
	return nil, hint.Wrap(errors.New("cargo made no module"), `set crate-type = ["cdylib"] under [lib] in Cargo.toml`)
}
