package schema_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/host/internal/schema"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
)

func compile(t testing.TB, doc string) *schema.Schema {
	t.Helper()
	compiled, err := schema.Compile([]byte(doc))
	if err != nil {
		t.Fatalf("%.200s: %v", doc, err)
	}
	return compiled
}

func token(err error) string {
	if violation, ok := errors.AsType[*schema.Violation](err); ok {
		return violation.Token()
	}
	return ""
}

// doubling returns a schema that applies its innermost part 2^60 times.
func doubling(keyword string, innermost string) string {
	const levels = 60
	defs := `"0":` + innermost
	for i := 1; i <= levels; i++ {
		defs += fmt.Sprintf(`,"%d":{%q:[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[3]d"}]}`, i, keyword, i-1)
	}
	return fmt.Sprintf(`{"$defs":{%s},"$ref":"#/$defs/%d"}`, defs, levels)
}

func nested(levels int, inside string) string {
	return strings.Repeat("[", levels) + inside + strings.Repeat("]", levels)
}

func TestViolations(t *testing.T) {
	const draft7 = `"$schema":"http://json-schema.org/draft-07/schema#",`
	long := `"` + strings.Repeat("a", 100_000) + `"`
	for _, test := range [][3]string{
		{`{"minimum":0}`, `1e1000001`, "# range"},
		{`true`, `{"a":[0,1e999]}`, "#/a/1 range"},
		{`true`, `1e-999`, "# range"},
		{`{"type":"integer"}`, `0e99999999999999999999`, "# range"},
		{`true`, strings.Repeat("9", 5000), "# range"},
		{`true`, `["1e999", 0e5, ` + strings.Repeat("9", 400) + `]`, ""},
		{`true`, `{"a":1,"\u0061":2}`, "# json"},
		{`true`, "\"\xff\"", "# json"},
		{`true`, `"\ud800"`, "# json"},
		{`true`, ``, "# json"},
		{`true`, `1 2`, "# json"},
		{`{"items":{"$ref":"#"}}`, nested(schema.MaxDepth, ""), ""},
		{`true`, nested(schema.MaxDepth+1, ""), "# depth"},

		{`{"maximum":9007199254740992}`, `9007199254740993`, "# maximum"},
		{`{"exclusiveMinimum":0.1}`, `0.10000000000000000001`, ""},
		{`{"multipleOf":0.01}`, `19.90`, ""},
		{`{"maxLength":1e30,"minLength":1}`, `"a"`, ""},
		{`{"minLength":1e30}`, `"a"`, "# minLength"},
		{`{"format":"email"}`, `"no"`, ""},
		{`{` + draft7 + `"format":"email","contentEncoding":"base64"}`, `"!"`, ""},
		{`{"properties":{"a/b~":{"items":{"type":"null"}}}}`, ` {"a/b~" : [null, 1]} `, "#/a~1b~0/1 type"},
		{`{"additionalProperties":false}`, `{"":1}`, "#/ additionalProperties"},
		{`{"anyOf":[{"type":"null"},{"type":"array","minItems":1}]}`, `[]`, "# minItems"},

		{doubling("allOf", `{"type":"null"}`), `null`, "# complexity"},
		{doubling("anyOf", `{"type":"null"}`), `1`, "# complexity"},
		{`{"not":` + strings.ReplaceAll(doubling("anyOf", `false`), "#/", "#/not/") + `}`, `1`, "# complexity"},
		{doubling("allOf", `{"multipleOf":1e-300}`), `1e300`, "# complexity"},
		{doubling("allOf", `{"uniqueItems":true}`), `[{"a":[1.5]},2]`, "# complexity"},
		{doubling("allOf", `{"maxLength":1e6}`), long, "# complexity"},
		{`{"pattern":"` + strings.Repeat("a{0,1000}", 20) + `b"}`, long, "# complexity"},
		{`{"allOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}]}`, nested(100, ""), "# complexity"},
		{`{"properties":{"a":{"$ref":"#/$defs/x"}},"$defs":{"x":{"$dynamicAnchor":"x","$dynamicRef":"#y"},"y":{"$dynamicAnchor":"y"}}}`, `{"a":1}`, ""},
		{`{"items":{"type":"integer","minimum":0,"maximum":9}}`, "[" + strings.Repeat("1,", 1_000_000) + "1]", ""},
	} {
		if got := token(compile(t, test[0]).Validate([]byte(test[1]))); got != test[2] {
			t.Errorf("%.100s against %.100s gave %q, want %q", test[1], test[0], got, test[2])
		}
	}
}

func TestOrderIsThatOfTheText(t *testing.T) {
	const doc = `{"properties":{"a":{"type":"null"},"b":false},"patternProperties":{"^c":{"minimum":5},"c$":{"maximum":0}}}`
	text := []byte(`{"c":1,"a":1,"b":1}`)
	for range 200 {
		var got []string
		for _, violation := range compile(t, doc).Violations(text) {
			got = append(got, violation.Token())
		}
		if fmt.Sprint(got) != "[#/c minimum #/a type #/b properties]" || token(compile(t, doc).Validate(text)) != got[0] {
			t.Fatal(got)
		}
	}
}

func TestRefusedSchemas(t *testing.T) {
	for doc, want := range map[string]string{
		`{"$ref":"file:///other.json"}`:                        `"file:///other.json" leaves the schema`,
		`{"$ref":"other.json"}`:                                `"other.json" leaves the schema`,
		`{"items":{"$ref":"https://example.com/s"}}`:           "leaves the schema",
		`{"$schema":"https://example.com/meta"}`:               "leaves the schema",
		`{"$ref":"#/$defs/absent"}`:                            "#/$defs/absent not found",
		`{"$ref":"#"}`:                                         "infinite loop",
		`{"items":{"pattern":"^(?=a)"}}`:                       `at "/items/pattern": the pattern "^(?=a)" cannot be used: lookahead`,
		`{"patternProperties":{"(?<!a)b":true}}`:               "lookahead and lookbehind",
		`{"pattern":"(a)\\1"}`:                                 "invalid escape sequence",
		`{"type":"text"}`:                                      `not a valid schema at "/type"`,
		`{"minimum":1e1000001}`:                                "out of range",
		`{"type":"null","type":"string"}`:                      "appears twice",
		`{"regexProperties":1}`:                                "malformed",
		`[]`:                                                   "not a valid schema",
		`{"$defs":{"a":{"$anchor":"x"},"b":{"$anchor":"x"}}}`:  "declared twice",
		`{"pattern":"` + strings.Repeat("a{1000}", 200) + `"}`: "patterns are too large",
		`{"allOf":[` + strings.Repeat("{},", 2000) + `{}]}`:    "more than 2000 subschemas",
		`{"$defs":{"` + strings.Repeat("a", 2000) + `":{}}}`:   "path of more than",
		`{"title":"` + strings.Repeat("a", 300_000) + `"}`:     "the limit is",
	} {
		if _, err := schema.Compile([]byte(doc)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s gave %v, want %s", doc, err, want)
		}
	}
	for _, doc := range []string{
		`{"pattern":"` + strings.Repeat(`[\\pL\\pN]`, 2000) + `"}`,
		`{"pattern":"(?i)` + strings.Repeat(`[B-\\x{1e942}]`, 50) + `"}`,
		strings.Repeat(`{"not":`, 100) + `{"required":[` + strings.Repeat("1,", 5000) + `1]}` + strings.Repeat("}", 100),
	} {
		if _, err := schema.Compile([]byte(doc)); err == nil || !strings.Contains(err.Error(), "too much work to compile") {
			t.Errorf("%.100s gave %.200v", doc, err)
		}
	}
	compile(t, `{"properties":{"pattern":{"const":{"pattern":"(?=a)"}}}}`)
}

var (
	names   = rapid.SampledFrom([]string{"a", "b", "ab", "é\""})
	scalars = rapid.SampledFrom([]any{nil, true, "", "a", "ab", "é\"", 0, 1, 2, -1, 1.5, json.Number("1.0"), json.Number("2e0"), json.Number("-0")})
)

func values(depth int) *rapid.Generator[any] {
	if depth == 0 {
		return scalars
	}
	return rapid.OneOf(scalars, rapid.SliceOfN(values(depth-1), 0, 3).AsAny(), rapid.MapOfN(names, values(depth-1), 0, 3).AsAny())
}

func schemas(depth int) *rapid.Generator[any] {
	if depth == 0 {
		return rapid.Bool().AsAny()
	}
	inner, required := schemas(depth-1), rapid.SliceOfNDistinct(names, 1, 2, rapid.ID)
	type keyword struct {
		name  string
		value *rapid.Generator[any]
	}
	var keywords []keyword
	add := func(value *rapid.Generator[any], names string) {
		for name := range strings.FieldsSeq(names) {
			keywords = append(keywords, keyword{name, value})
		}
	}
	add(inner, "not if then else items contains additionalProperties propertyNames unevaluatedItems unevaluatedProperties")
	add(rapid.SliceOfN(inner, 1, 3).AsAny(), "allOf anyOf oneOf prefixItems")
	add(rapid.MapOfN(names, inner, 1, 2).AsAny(), "properties patternProperties dependentSchemas")
	add(rapid.IntRange(1, 2).AsAny(), "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties")
	add(rapid.SampledFrom([]any{"null", "integer", "number", "string", "array", "object"}), "type")
	add(required.AsAny(), "required")
	add(rapid.MapOfN(names, required, 1, 2).AsAny(), "dependentRequired")
	add(values(1), "const")
	add(rapid.SliceOfN(values(1), 1, 3).AsAny(), "enum")
	add(names.AsAny(), "pattern")
	add(rapid.Bool().AsAny(), "uniqueItems")
	return rapid.Custom(func(t *rapid.T) any {
		doc := map[string]any{}
		for _, k := range rapid.SliceOfN(rapid.SampledFrom(keywords), 1, 4).Draw(t, "keywords") {
			doc[k.name] = k.value.Draw(t, k.name)
		}
		return doc
	})
}

func validateWithLibrary(compiled *jsonschema.Schema, text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var decoded any
	if err := decoder.Decode(&decoded); err != nil {
		return err
	}
	return compiled.Validate(decoded)
}

func TestAgreesWithTheLibrary(t *testing.T) {
	docs, texts := schemas(3), values(2)
	rapid.Check(t, func(t *rapid.T) {
		doc, _ := json.Marshal(docs.Draw(t, "schema"))
		ours, err := schema.Compile(doc)
		if err != nil {
			t.Fatalf("%s: %v", doc, err)
		}
		theirs := jsonschema.MustCompileString("schema:///s", string(doc))
		for range 30 {
			text, _ := json.MarshalIndent(texts.Draw(t, "value"), "", " ")
			if got, want := ours.Validate(text), validateWithLibrary(theirs, text); (got == nil) != (want == nil) {
				t.Fatalf("%s against %s gave %v; the library gives %v", text, doc, got, want)
			}
		}
	})
}

func TestTextIsValidatedAsItsString(t *testing.T) {
	docs := rapid.OneOf(rapid.Map(schemas(3), func(doc any) string {
		text, _ := json.Marshal(doc)
		return string(text)
	}), rapid.SampledFrom([]string{
		`{"enum":["","\n","\"","\u00e9"]}`, `{"minLength":2,"maxLength":3}`, `{"pattern":"^\\\\|😀$"}`, `{"type":"integer"}`,
	}))
	texts := rapid.StringOfN(rapid.RuneFrom([]rune("ab\"\\\né😀")), 0, 4, -1)
	rapid.Check(t, func(r *rapid.T) {
		compiled := compile(t, docs.Draw(r, "schema"))
		for range 30 {
			text := texts.Draw(r, "text")
			quoted, _ := json.Marshal(text)
			if got, want := compiled.ValidateText([]byte(text)), compiled.Validate(quoted); !reflect.DeepEqual(got, want) {
				r.Fatalf("%s gave %v as text, and %v as JSON", quoted, got, want)
			}
		}
	})
}

func FuzzValidate(f *testing.F) {
	f.Add([]byte(`{"properties":{"a":{"items":{"$ref":"#"},"uniqueItems":true}},"unevaluatedProperties":{"enum":[1.0,"\n"]}}`), []byte(`{"a":[{"b":1e0},"\\\""]}`))
	f.Add([]byte(`{"$dynamicAnchor":"n","oneOf":[{"multipleOf":0.5},{"pattern":"^a+"}],"contains":{"$dynamicRef":"#n"}}`), []byte(` [ -1.5 , "a" ] `))
	f.Fuzz(func(t *testing.T, doc, text []byte) {
		compiled, err := schema.Compile(doc)
		if err != nil {
			return
		}
		if first, all := compiled.Validate(text), compiled.Violations(text); (first == nil) != (all == nil) {
			t.Fatalf("Validate gave %v, and Violations %v", first, all)
		}
	})
}

func BenchmarkValidate(b *testing.B) {
	const item = `{"type":"object","required":["id","text"],"additionalProperties":false,"properties":` +
		`{"id":{"type":"integer","minimum":0},"text":{"type":"string","minLength":1},"kind":{"enum":["a","b"]}}}`
	const small = `{"id":12345,"text":"The quick brown fox jumps over it","kind":"a"}`
	list := "[" + strings.Repeat(small+",", 60) + small + "]"
	for _, test := range [][3]string{{"64B", item, small}, {"4KiB", `{"items":` + item + `}`, list}, {"4KiB-any", `true`, list}} {
		ours, theirs, text := compile(b, test[1]), jsonschema.MustCompileString("schema:///s", test[1]), []byte(test[2])
		run := func(name string, validate func([]byte) error) {
			b.Run(test[0]+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if err := validate(text); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("ours", ours.Validate)
		run("library", func(text []byte) error { return validateWithLibrary(theirs, text) })
	}
}
