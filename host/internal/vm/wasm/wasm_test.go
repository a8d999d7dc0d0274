package wasm_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

func section(id wasm.SectionID, content string) string {
	return string(wasm.AppendSection(nil, id, []byte(content)))
}

func module(id wasm.SectionID, content string) string { return wasm.Header + section(id, content) }

func number(n uint64) string { return string(binary.AppendUvarint(nil, n)) }

// functions returns a module with so many copies of a body, which has its locals.
func functions(n int, body string) string {
	return module(wasm.SectionType, "\x01\x60\x00\x00") +
		section(wasm.SectionFunction, number(uint64(n))+strings.Repeat("\x00", n)) +
		section(wasm.SectionCode, number(uint64(n))+strings.Repeat(string(wasm.AppendName(nil, body+"\x0b")), n))
}

func code(instructions string) string { return functions(1, "\x00"+instructions) }

func decodeAll(binary []byte) error {
	if _, err := wasm.Survey(binary); err != nil {
		return err
	}
	m, err := wasm.Decode(binary)
	if err != nil {
		return err
	}
	var code wasm.Code
	for _, body := range m.Bodies {
		if err := m.Instructions(body, &code); err != nil {
			return err
		}
	}
	return nil
}

func TestRefusalsNameTheCause(t *testing.T) {
	for want, modules := range map[string][]string{
		"not a WebAssembly module": {"", "(module)"},
		"the component model":      {"\x00asm\x0d\x00\x01\x00"},
		"threads":                  {module(wasm.SectionMemory, "\x01\x03\x01\x01"), code("\xfe\x03\x00")},
		"relaxed SIMD":             {code("\xfd\x80\x02"), code("\xfd\x93\x02")},
		"carry a funcref":          {module(wasm.SectionType, "\x01\x60\x01\x70\x00") + section(wasm.SectionTag, "\x01\x00\x00")},
		"externref together with":  {functions(1, "\x01\x01\x6f\x0a")},
		"garbage collection":       {module(wasm.SectionType, "\x01\x5f\x00"), code("\xfb\x1c"), functions(1, "\x01\x01\x6e")},
		"typed function refer":     {code("\x14\x00"), functions(1, "\x01\x01\x63\x00"), module(wasm.SectionTable, "\x01\x40\x00")},
		"multi-memory":             {module(wasm.SectionMemory, "\x02\x00\x01\x00\x01"), code("\x3f\x01"), code("\x28\x42\x01\x00")},
		"memory64":                 {module(wasm.SectionMemory, "\x01\x04\x01")},
		"custom page sizes":        {module(wasm.SectionMemory, "\x01\x08\x01\x00")},
		"wide arithmetic":          {code("\xfc\x13")},
		"not part of WebAssembly":  {code("\xff"), code("\xfd\x9a\x01"), code("\xfc\x12")},
		"catch without try":        {code("\x19"), code("\x06\x40\x19\x19\x0b"), code("\x1f\x40\x00\x19\x0b")},
		"delegate without try":     {code("\x18\x00"), code("\x06\x40\x19\x18\x00")},
		"rethrow without catch":    {code("\x09\x00"), code("\x06\x40\x09\x00\x19\x0b"), code("\x06\x40\x19\x09\x01\x0b")},
		"unknown label 1":          {code("\x06\x40\x18\x01")},
		"else without if":          {code("\x05"), code("\x06\x40\x05\x0b"), code("\x04\x40\x05\x05\x0b")},

		"4294967295 types cannot fit":  {module(wasm.SectionType, number(1<<32-1))},
		"4294967295 labels cannot fit": {code("\x0e" + number(1<<32-1))},
		"50001 locals in a function":   {functions(1, "\x01"+number(wasm.MaxLocals+1)+"\x7f")},
		"5050000 locals, and":          {functions(101, "\x01"+number(wasm.MaxLocals)+"\x7f")},
		"1000001 functions":            {functions(wasm.MaxFunctions+1, "\x00")},
		"100001 nested blocks":         {code(strings.Repeat("\x02\x40", wasm.MaxNesting+1))},
		"bytes in a function":          {code(strings.Repeat("\x01", wasm.MaxFunctionSize))},
		"1048577 elements in a table":  {module(wasm.SectionTable, "\x01\x70\x00"+number(wasm.MaxTableSize+1))},
		"1200000 elements in segments": {module(wasm.SectionElement, "\x02"+strings.Repeat("\x05\x70"+number(600_000)+strings.Repeat("\xd0\x70\x0b", 600_000), 2))},
		"17 tables":                    {module(wasm.SectionTable, "\x11"+strings.Repeat("\x70\x00\x00", 17))},
	} {
		for _, refused := range modules {
			if err := decodeAll([]byte(refused)); err == nil || !strings.Contains(err.Error(), want) || hint.Of(err) == "" {
				t.Errorf("%.40x: got %v, want %q and a hint", refused, err, want)
			}
		}
	}
	huge := make([]byte, wasm.MaxModuleSize+1)
	copy(huge, wasm.Header)
	if err := decodeAll(huge); err == nil || !strings.Contains(err.Error(), "module too large") {
		t.Errorf("a huge module: got %v", err)
	}
}

func TestSurveyFindsEachFeature(t *testing.T) {
	for binary, want := range map[string]bool{
		code("\x12\x00"):             true,
		code("\x1f\x40\x00\x0b"):     true,
		code("\x06\x40\x18\x00"):     true,
		code("\x0a"):                 true,
		code("\xd0\x69\x1a"):         true,
		functions(1, "\x01\x01\x69"): true,
		module(wasm.SectionType, "\x01\x60\x00\x00") + section(wasm.SectionTag, "\x01\x00\x00"):                        true,
		module(wasm.SectionGlobal, "\x01\x7f\x00\x41\x01\x41\x01\x6a\x0b"):                                             true,
		module(wasm.SectionMemory, "\x01\x00\x01") + section(wasm.SectionData, "\x01\x00\x41\x01\x41\x01\x6a\x0b\x00"): true,
		// The same bytes, as operands.
		code("\x41\x12\x42\x80\x13\x28\x00\x1f\x43\x08\x0a\x12\x69\x0e\x01\x12\x13"): false,
	} {
		if usage, err := wasm.Survey([]byte(binary)); err != nil || usage.Any() != want {
			t.Errorf("%x: got %+v, %v", binary, usage, err)
		}
	}
}

func TestCustomSections(t *testing.T) {
	original := []byte(code("") + section(wasm.SectionCustom, "\x01aold") + section(wasm.SectionCustom, "\x01b"))
	replaced, err := wasm.WithCustomSection(original, "a", []byte("new"))
	if want := code("") + section(wasm.SectionCustom, "\x01b") + section(wasm.SectionCustom, "\x01anew"); err != nil || string(replaced) != want {
		t.Fatalf("got %q, %v", replaced, err)
	}
	for name, want := range map[string][]byte{"a": []byte("new"), "b": {}, "c": nil} {
		if got, err := wasm.CustomSection(replaced, name); err != nil || !bytes.Equal(got, want) || (got == nil) != (want == nil) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if _, err := wasm.CustomSection(append(replaced, section(wasm.SectionCustom, "\x01b")...), "b"); err == nil {
		t.Error("a repeated section was read")
	}
	if _, err := wasm.CustomSection(replaced[:len(replaced)-1], "b"); err == nil {
		t.Error("a module that is cut short was read")
	}
}

func TestInterfaceAgreesWithWazero(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.ModuleDir(t, "github.com/extism/go-sdk"), "wasm", "*.wasm"))
	if len(paths) == 0 {
		t.Fatal("no plugins")
	}
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(t.Context())
	for _, path := range paths {
		binary, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		ours, err := wasm.Interface(binary)
		if err != nil {
			t.Fatal(path, err)
		}
		theirs, err := runtime.CompileModule(t.Context(), binary)
		if err != nil {
			t.Fatal(path, err)
		}
		got, want := map[string]string{}, map[string]string{}
		for _, entry := range ours.Imports {
			if entry.Kind == wasm.KindFunction {
				got[entry.Module+" "+entry.Name] = entry.Signature.String()
			}
		}
		for _, entry := range ours.Exports {
			if entry.Kind == wasm.KindFunction {
				got[entry.Name] = entry.Signature.String()
			}
		}
		for _, function := range theirs.ImportedFunctions() {
			from, name, _ := function.Import()
			want[from+" "+name] = signatureOf(function)
		}
		for name, function := range theirs.ExportedFunctions() {
			want[name] = signatureOf(function)
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s:\n got %v\nwant %v", path, got, want)
		}
	}
}

func signatureOf(function api.FunctionDefinition) string {
	list := func(types []api.ValueType) string {
		var names []string
		for _, t := range types {
			names = append(names, api.ValueTypeName(t))
		}
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("(%s) -> (%s)", list(function.ParamTypes()), list(function.ResultTypes()))
}
