// Package toolchain compiles plugins reproducibly, packs a module with its
// description, and vets the result.
package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const scratchPrefix = "spanseal-build-"

// Compiler turns the sources in a folder into a module.
type Compiler interface {
	Build(ctx context.Context, dir string) ([]byte, error)
}

// Options say how to build.
type Options struct {
	// Portable has the kit use only Extism's imports.
	Portable bool
	// Debug keeps names and lines in the module.
	Debug bool
}

// Detect returns the compiler for the sources in dir, or nil if it has none in
// Go, Rust, C or TypeScript.
func Detect(dir string, options Options) Compiler {
	switch {
	case hasTSKit(dir):
		return tsCompiler(options)
	case slices.Contains(filesIn(dir, ".toml"), "Cargo.toml"):
		return rustCompiler(options)
	case filesIn(dir, ".go") != nil && options.Portable:
		return Go{Tags: []string{"portable"}}
	case filesIn(dir, ".go") != nil:
		return Go{}
	case filesIn(dir, ".c") != nil:
		return cCompiler(options)
	}
	return nil
}

// filesIn returns the sorted names in dir that have an extension, less hidden ones.
func filesIn(dir, extension string) (names []string) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read has none
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == extension && name[0] != '.' && !entry.IsDir() {
			names = append(names, name)
		}
	}
	return names
}

// environmentWithout returns the environment less the variables whose names, in
// capitals, would change a build.
func environmentWithout(unwanted func(name string) bool) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return unwanted(name)
	})
}

// says reports whether a compiler's complaints hold any of the phrases.
func says(err error, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
}

// shell runs programs in one folder and environment.
type shell struct {
	dir         string
	environment []string
}

// run returns what a program printed, or an error with its complaints.
func (s shell) run(ctx context.Context, program string, args ...string) (string, error) {
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env, command.Stderr = s.dir, s.environment, &complaints
	output, err := command.Output()
	if err != nil && complaints.Len() > 0 {
		err = fmt.Errorf("%w\n%s", err, bytes.TrimSpace(complaints.Bytes()))
	}
	return strings.TrimSpace(string(output)), err
}
