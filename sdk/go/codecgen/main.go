// Command codecgen writes JSON codecs that use no reflection. Name, once in a
// package, the structs that it reads or writes:
//
//	//go:generate go run github.com/spanseal/spanseal/sdk/go/codecgen Request Reply
//
// Each, and every struct of the package that it holds, gets the methods
// ReadJSON and WriteJSON in codec_gen.go. A struct from elsewhere, such as
// abi.Hit, gets the functions readAbiHit and writeAbiHit.
//
// Fields and their json tags (a name, "-", omitempty, omitzero) mean what they
// do to encoding/json, except that a nil slice is written as [] and a nil map
// as {}. A type with its own ReadJSON and WriteJSON, or UnmarshalJSON and
// MarshalJSON, is left to them.
//
// Once one of the package's structs changes, codec_gen.go does not compile until
// it is written again.
package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
)

const outputFile = "codec_gen.go"

func main() {
	source, err := generate(".", os.Args[1:])
	if err == nil {
		err = os.WriteFile(outputFile, source, 0o666)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "codecgen:", err)
		os.Exit(1)
	}
}

// generate returns the codecs of the named types for the package in dir.
func generate(dir string, names []string) ([]byte, error) {
	if len(names) == 0 {
		return nil, errors.New("name the structs that need codecs: codecgen Request Reply")
	}
	pkg, err := load(dir)
	if err != nil {
		return nil, err
	}
	g := newGenerator(pkg)
	for _, name := range names {
		named := lookUp(pkg, name)
		if named == nil {
			return nil, fmt.Errorf("package %s knows no struct named %s", pkg.Name(), name)
		}
		g.need(named)
	}
	return g.file()
}

// load works out the types of the package in dir, less any earlier output.
func load(dir string) (*types.Package, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	listed, err := build.ImportDir(dir, 0)
	if err != nil {
		return nil, err
	}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range listed.GoFiles {
		if name == outputFile {
			continue
		}
		file, err := parser.ParseFile(positions, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	// The package may use the methods that are yet to be written, so errors
	// are expected. One that matters shows up as a field of an invalid type.
	config := types.Config{
		Importer:         importer.ForCompiler(positions, "source", nil),
		IgnoreFuncBodies: true,
		Error:            func(error) {},
	}
	pkg, _ := config.Check(listed.Name, positions, files, nil)
	return pkg, nil
}

// lookUp finds a struct as the package would name it, or returns nil.
func lookUp(pkg *types.Package, name string) *types.Named {
	scope := pkg.Scope()
	for _, imported := range pkg.Imports() {
		if rest, ok := strings.CutPrefix(name, imported.Name()+"."); ok {
			scope, name = imported.Scope(), rest
		}
	}
	object, ok := scope.Lookup(name).(*types.TypeName)
	if !ok || !isStruct(object.Type()) {
		return nil
	}
	named, _ := types.Unalias(object.Type()).(*types.Named)
	return named
}
