package rewrite_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// FuzzRewrite holds that decoder and rewriter never panic, explain each refusal,
// and leave a module valid or invalid as it was.
func FuzzRewrite(f *testing.F) {
	draw := rand.New(rand.NewPCG(2, 2)).IntN
	for i := range 30 {
		f.Add(generateIn(draw, dialect{standard: i%2 == 1}).encode())
	}
	f.Add(floatProgram(0xa0))
	f.Add(floatProgram(0xfde4))
	f.Add(build(sections{
		wasm.SectionImport:    "\x02\x01a\x01f\x00\x00\x01a\x01g\x03\x7f\x00",
		wasm.SectionGlobal:    "\x02\x70\x01\xd2\x01\x0b\x7f\x00\x23\x00\x0b",
		wasm.SectionStart:     "\x01",
		wasm.SectionElement:   "\x02\x00\x23\x00\x0b\x01\x01\x05\x70\x02\xd2\x00\x0b\xd0\x70\x0b",
		wasm.SectionDataCount: "\x02",
		wasm.SectionData:      "\x02\x00\x41\x00\x0b\x01x\x01\x01y",
	}, "\x01\x01\x7b\xd2\x01\x41\x01\xfc\x0f\x00\x41\x00\x41\x01\xfc\x08\x01\x00\xfc\x0d\x01"))

	f.Fuzz(checkValidity)
}

// A value too many or too few anywhere, in any copy that threading makes or drops.
func TestTypeErrorsSurvive(t *testing.T) {
	for seed := range uint64(3000) {
		draw := rand.New(rand.NewPCG(seed, 3)).IntN
		checkValidity(t, generateIn(draw, dialect{standard: seed%3 == 0}).misTyped(draw))
	}
}

// misTyped encodes a program with one more constant or drop.
func (p program) misTyped(draw func(int) int) []byte {
	var places []*[]*node
	var collect func(*[]*node)
	collect = func(code *[]*node) {
		places = append(places, code)
		for _, n := range *code {
			for _, part := range append([]*node{n}, n.clauses...) {
				if part.body != nil {
					collect(&part.body)
				}
			}
		}
	}
	collect(&p.functions[0])
	code := places[draw(len(places))]
	*code = slices.Insert(*code, draw(len(*code)+1), &node{op: []wasm.Opcode{wasm.I32Const, wasm.Drop}[draw(2)]})
	return p.encode()
}

func checkValidity(t *testing.T, original []byte) {
	rewritten, err := rewrite.Rewrite(original)
	if err != nil {
		if hint.Of(err) == "" {
			t.Fatalf("no hint for: %v", err)
		}
		return
	}
	if _, err := wasm.Interface(original); err != nil {
		t.Fatalf("the interface alone is refused: %v", err)
	}
	runtime := wazero.NewRuntimeWithConfig(t.Context(), engines["interpreter"].WithCoreFeatures(allFeatures))
	defer runtime.Close(t.Context())
	_, before := runtime.CompileModule(t.Context(), withoutCustomSections(original))
	_, after := runtime.CompileModule(t.Context(), rewritten.Binary)
	// Another test has V8 judge what wazero cannot read.
	if (before == nil) != (after == nil) && !hasLegacyTry(original) {
		t.Fatalf("%x\nbefore: %v\nafter: %v", original, before, after)
	}
}

func hasLegacyTry(module []byte) bool {
	decoded, _ := wasm.Decode(module)
	var code wasm.Code
	return slices.ContainsFunc(decoded.Bodies, func(body wasm.Body) bool {
		return decoded.Instructions(body, &code) == nil &&
			slices.ContainsFunc(code.Instructions, func(in wasm.Instruction) bool { return in.Op == wasm.LegacyTry })
	})
}

// withoutCustomSections spares wazero the names, which it parses although the
// specification lets no custom section make a module invalid.
func withoutCustomSections(module []byte) []byte {
	decoded, _ := wasm.Decode(module)
	out := []byte(wasm.Header)
	for _, id := range wasm.SectionOrder {
		if content := decoded.Section(id); content != nil {
			out = wasm.AppendSection(out, id, content)
		}
	}
	return out
}
