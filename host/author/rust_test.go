package author_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/author"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/record"
)

// checkMessages holds the Rust kit's types to package abi: none may lose or add a member.
func (p probe) checkMessages(t *testing.T) {
	for _, message := range []any{
		&abi.SearchInput{}, &abi.SearchOutput{}, &abi.IndexInput{}, &abi.IndexOutput{}, &abi.ReasonInput{}, &abi.ReasonOutput{},
		&abi.CheckInput{}, &abi.CheckOutput{}, &abi.ExtractInput{}, &abi.ExtractOutput{},
	} {
		value := reflect.ValueOf(message).Elem()
		fill(value)
		name, want := value.Type().Name(), jsontext.Value(must.Get(json.Marshal(message)))
		result := p.call(t, vm.Call{Function: "retype", Input: must.Get(json.Marshal([]string{name, string(want)}))})
		got := jsontext.Value(result.Output)
		if got.Canonicalize() != nil || want.Canonicalize() != nil || string(got) != string(want) {
			t.Errorf("sdk/rust/src/abi is out of step: its %s makes\n%s\nof\n%s\n%v", name, got, want, result.Fault)
		}
	}
	result := p.call(t, vm.Call{Function: "numbers", Input: []byte(`[1, "two", true]`)})
	mentions(t, result.Fault, "plugin_error", `reading the input: invalid type: string "two"`)
}

// fill gives every member of a message a value that is not left out.
func fill(v reflect.Value) {
	for _, special := range []any{abi.JSON(`{"any":[1]}`), abi.Derived, abi.Reject, abi.ByWords, "text", 7, int64(7), 0.1, true} {
		if value := reflect.ValueOf(special); value.Type() == v.Type() {
			v.Set(value)
			return
		}
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString("word")
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Array:
		fill(v.Index(0))
		fill(v.Index(1))
	default:
		for _, field := range v.Fields() {
			fill(field)
		}
	}
}

// wantNoPaths demands that a module names none of the folders in which it was built.
func wantNoPaths(t *testing.T, module, dir string) {
	t.Helper()
	for _, path := range []string{dir, os.Getenv("CARGO_TARGET_DIR"), must.Get(os.UserHomeDir()) + "/."} {
		if path != "" && strings.Contains(module, path) {
			t.Errorf("the module names %s", path)
		}
	}
}

// newCrate writes a plugin, mine, that has no kit and so builds at once. It needs a crate
// beside it and one from a registry, for whose mirror a folder stands in.
func newCrate(t *testing.T) (dir, mine string) {
	testkit.Compiler(t, "rust")
	dir = t.TempDir()
	manifest := func(name, more string) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, "[package]\nname = %q\nversion = '1.0.0'\nedition = '2024'\n%s", name, more)}
	}
	must.OK(t, os.CopyFS(dir, fstest.MapFS{
		"mirror/pace/Cargo.toml":           manifest("pace", ""),
		"mirror/pace/src/lib.rs":           {Data: []byte("pub fn of(words: i32) -> i32 { 1000 / words + words }")},
		"mirror/pace/.cargo-checksum.json": {Data: []byte(`{"files": {}}`)},
		"home/config.toml":                 {Data: []byte("source.crates-io.replace-with = 'mirror'\nsource.mirror.directory = 'mirror'\n")},
		".cargo/config.toml":               {},
		"mine/.cargo/config.toml":          {},
		"mine/plugin.json":                 {Data: []byte(describing(`"name": "run"`))},
		"mine/Cargo.toml":                  manifest("mine", "[lib]\ncrate-type = ['cdylib']\n[workspace]\n[dependencies]\nwords.path = 'words'\npace.version = '1'\n"),
		"mine/src/lib.rs":                  {Data: []byte(`#[unsafe(no_mangle)] extern "C" fn run() -> i32 { pace::of(std::hint::black_box(words::COUNT)) }`)},
		"mine/words/Cargo.toml":            manifest("words", ""),
		"mine/words/src/lib.rs":            {Data: []byte("pub const COUNT: i32 = 7;")},
	}))
	t.Setenv("CARGO_HOME", filepath.Join(dir, "home"))
	t.Setenv("CARGO_TARGET_DIR", "") // which restores it afterwards
	must.OK(t, os.Unsetenv("CARGO_TARGET_DIR"))
	return dir, filepath.Join(dir, "mine")
}

func digestOf(t *testing.T, dir string, options author.BuildOptions) record.Digest {
	t.Helper()
	module, err := author.Build(t.Context(), dir, options)
	must.OK(t, err)
	return module.Digest
}

func TestCargoConfigOutsideThePluginOnlyFindsDependencies(t *testing.T) {
	const profiles = `
		[profile.release]
		overflow-checks = true
		panic = "abort"
		[profile.release.package."*"]
		debug-assertions = true`
	build := func(settingsIn, settings string) record.Digest {
		dir, mine := newCrate(t)
		write(t, dir, settingsIn, read(t, dir, settingsIn)+settings)
		return digestOf(t, mine, author.BuildOptions{})
	}
	plain := build("mine/Cargo.toml", "")
	for file, counts := range map[string]bool{"home/config.toml": false, ".cargo/config.toml": false, "mine/.cargo/config.toml": true, "mine/Cargo.toml": true} {
		if changed := build(file, profiles) != plain; changed != counts {
			t.Errorf("profiles in %s change the digest: %t", file, changed)
		}
	}
}

func TestAPluginsOwnCargoConfigGivesFlagsAndRegistries(t *testing.T) {
	const registry = "registries.team.index = 'sparse+http://127.0.0.1/'\n"
	dir, mine := newCrate(t)
	write(t, dir, "home/config.toml", registry+"source.mirror.directory = 'mirror'\nsource.team = {registry = 'sparse+http://127.0.0.1/', replace-with = 'mirror'}")
	write(t, dir, "mirror/pace/src/lib.rs", "#[cfg(flagged)] "+read(t, dir, "mirror/pace/src/lib.rs"))
	write(t, mine, "Cargo.toml", read(t, mine, "Cargo.toml")+"pace.registry = 'team'")
	mentions(t, spanseal(t, dir, 1, "plugin", "build", "mine"), "team", "hint: a build reads only the plugin's own config")

	write(t, mine, ".cargo/config.toml", registry+"target.wasm32-unknown-unknown.rustflags = ['--cfg=flagged']")
	spanseal(t, dir, 0, "plugin", "build", "mine")
}

func TestASharedTargetFolderChangesNoModule(t *testing.T) {
	_, first := newCrate(t)
	_, second := newCrate(t)
	// Its file is older than any build, so cargo alone would keep the first plugin's crate.
	must.OK(t, os.Chtimes(write(t, second, "words/src/lib.rs", "pub const COUNT: i32 = 8;"), time.Time{}, time.Now().Add(-time.Hour)))
	options, shared := author.BuildOptions{Debug: true}, t.TempDir()
	alone := map[string]record.Digest{first: digestOf(t, first, options), second: digestOf(t, second, options)}

	t.Setenv("CARGO_TARGET_DIR", shared)
	var compiled []time.Time
	for _, dir := range []string{first, second} {
		if digestOf(t, dir, options) != alone[dir] || alone[first] == alone[second] {
			t.Errorf("%s gave another module", dir)
		}
		wantNoPaths(t, read(t, dir, "mine.wasm"), dir)
		for _, library := range must.Get(filepath.Glob(filepath.Join(shared, "spanseal", "*", "release", "deps", "libpace-*.rlib"))) {
			compiled = append(compiled, must.Get(os.Stat(library)).ModTime())
		}
	}
	if len(compiled) != 2 || !compiled[0].Equal(compiled[1]) {
		t.Errorf("the dependency that they share was compiled at %v", compiled)
	}
}
