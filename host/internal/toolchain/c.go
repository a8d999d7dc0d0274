package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/sdk"
)

// KitFolder is where a plugin's folder keeps its copy of the kit.
const KitFolder = "kit"

// cCompiler builds plugins without a C library, with clang or else zig cc. Its output
// depends on the source and the compiler, and not on the folder or environment.
type cCompiler Options

// cSettings are the variables by which a C compiler takes more flags or headers.
var cSettings = []string{"CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "CCC_OVERRIDE_OPTIONS"}

// Build compiles the .c files in dir with its kit, or with this program's if it
// has none, and returns the module.
func (c cCompiler) Build(ctx context.Context, dir string) ([]byte, error) {
	sh := shell{dir, environmentWithout(func(name string) bool { return slices.Contains(cSettings, name) })}
	program, target, err := findC(ctx, sh)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	sources, kit := filesIn(dir, ".c"), KitFolder
	kitSources := filesIn(filepath.Join(dir, kit), ".c")
	if kitSources == nil {
		kit = filepath.Join(scratch, KitFolder)
		own, _ := fs.Sub(sdk.Kits, "c") // the name is valid
		if err := os.CopyFS(kit, own); err != nil {
			return nil, err
		}
		kitSources = filesIn(kit, ".c")
	}
	for i, name := range sources {
		sources[i] = "./" + name // never a flag
	}
	for _, name := range kitSources {
		sources = append(sources, kit+"/"+name)
	}

	compile := []string{
		"-c", "-O2", "-ffreestanding", "-nostdlibinc", "-mbulk-memory", "-I", kit, "-ffile-prefix-map=" + kit + "=" + KitFolder,
		"-Werror=date-time", "-Werror=implicit-function-declaration",
	}
	if c.Portable {
		compile = append(compile, "-DSP_PORTABLE")
	}
	// Linking is a step apart because clang, if told to optimise as it links,
	// also runs wasm-opt on the machines that happen to have it.
	module := filepath.Join(scratch, "plugin.wasm")
	link := []string{"-nostdlib", "-Wl,--no-entry,-z,stack-size=262144", "-o", module}
	if c.Debug {
		compile = append(compile, "-gline-tables-only", "-fdebug-compilation-dir=.")
	} else {
		compile, link = append(compile, "-g0"), append(link, "-Wl,--strip-all")
	}
	if program == "clang" {
		// Overflowing the stack then traps, and cannot overwrite data. zig does this unasked.
		link = append(link, "-Wl,--stack-first")
	}
	for i, source := range sources {
		object := filepath.Join(scratch, strconv.Itoa(i)+".o")
		if _, err := sh.run(ctx, program, slices.Concat(target, compile, []string{"-o", object, source})...); err != nil {
			return nil, withoutLibrary(fmt.Errorf("building %s: %w", dir, err))
		}
		link = append(link, object)
	}
	if _, err := sh.run(ctx, program, slices.Concat(target, link)...); err != nil {
		return nil, withoutLibrary(fmt.Errorf("linking %s: %w", dir, err))
	}
	return os.ReadFile(module)
}

// withoutLibrary explains the errors of code that expects a C library.
func withoutLibrary(err error) error {
	if !says(err, ".h' file not found", "undefined symbol") {
		return err
	}
	return hint.Wrap(err, "a plugin has no C library, only what spanseal.h declares; for the whole library, build with a WASI SDK and use spanseal plugin pack")
}

// findC returns a compiler, and its first arguments.
func findC(ctx context.Context, sh shell) (program string, target []string, err error) {
	if err = checkClang(ctx, sh); err == nil {
		return "clang", []string{"--target=wasm32"}, nil
	}
	if _, missing := exec.LookPath("zig"); missing == nil {
		return "zig", []string{"cc", "--target=wasm32-freestanding"}, nil
	}
	return "", nil, hint.Wrap(err, "install clang and lld (apt install clang lld, or brew install llvm lld), or zig from https://ziglang.org, and put them on your PATH")
}

func checkClang(ctx context.Context, sh shell) error {
	targets, err := sh.run(ctx, "clang", "--print-targets")
	if err != nil {
		return fmt.Errorf("looking for a C compiler: %w", err)
	}
	if !strings.Contains(targets, "wasm32") {
		return errors.New("the installed clang cannot compile for wasm32")
	}
	linker, err := sh.run(ctx, "clang", "--target=wasm32", "-print-prog-name=wasm-ld")
	if err != nil {
		return err
	}
	if _, err := exec.LookPath(linker); err != nil {
		return errors.New("the installed clang lacks its linker, wasm-ld")
	}
	return nil
}
