package contract_test

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/hint"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
	"github.com/spanseal/spanseal/host/record"
)

func description(functions string) []byte {
	return []byte(`{"abi":1,"name":"p","version":"1","config":{"required":["url"]},"functions":[` + functions + `]}`)
}

func example(t testing.TB) *contract.Contract {
	t.Helper()
	terms, err := contract.Parse(description(`
		{"name":"json","kind":"tool"},
		{"name":"word","kind":"tool","input_format":"text","output_format":"text","input":{"pattern":"^\\w+$"}},
		{"name":"extract","kind":"tool","extracts":[".pdf"]},
		{"name":"search","kind":"retriever","index":"index","output":{"properties":{"hits":{"maxItems":1}}}},
		{"name":"again","kind":"retriever","index":"index"},
		{"name":"reason","kind":"reasoner"},
		{"name":"check","kind":"check"}`))
	if err != nil {
		t.Fatal(err)
	}
	return terms
}

func TestParseErrors(t *testing.T) {
	wide := `{"allOf":[` + strings.Repeat("{},", 500) + `{}]}`
	var many []string
	for i := range 61 {
		many = append(many, fmt.Sprintf(`{"name":"f%d","kind":"tool","input":%s}`, i, wide))
	}
	for _, test := range [][2]string{
		{`{`, "not JSON"},
		{`{"abi":2,"novel":1}`, "it is for ABI 2"},
		{`{"abi":1,"name":"p","functions":[{"name":"f","kind":"tool"}]}`, `"version" is missing`},
		{string(description(`{"name":"f","kind":"tool","inptu":{}}`)), `the nearest known key is "input"`},
		{string(description(`{"name":"f","kind":"index"}`)), `expected "tool" or "retriever"`},
		{string(description(`{"name":"f","kind":"tool"},{"name":"f","kind":"check"}`)), "used twice"},
		{string(description(`{"name":"f","kind":"retriever","index":"f"}`)), "also the name of a function"},
		{string(description(`{"name":"f","kind":"tool","index":"i"}`)), "only a retriever"},
		{string(description(`{"name":"f","kind":"check","extracts":[".a"]}`)), "only a tool"},
		{string(description(`{"name":"f","kind":"check","output_format":"text"}`)), "JSON, not text"},
		{string(description(`{"name":"f","kind":"tool","output":{"$ref":"x.json"}}`)), `function "f": output schema: the reference to "x.json" leaves`},
		{string(description(strings.Join(many, ","))), "together need too much work"},
	} {
		if _, err := contract.Parse([]byte(test[0])); err == nil || !strings.Contains(err.Error()+hint.Of(err), test[1]) {
			t.Errorf("%.150s gave %v, want %s", test[0], err, test[1])
		}
	}
}

func TestGuard(t *testing.T) {
	terms := example(t)
	const search, hit = `{"query":"q","top_k":1,"constraints":{},"shards":[]}`, `{"doc_id":"d","span":[0,1],"score":1}`
	for _, test := range [][4]string{
		{"json", `{}`, `19.90`, ""},
		{"json", `{`, ``, "invalid_input # json"},
		{"json", `{}`, ``, "invalid_output # json"},
		{"word", `plain`, "\xff", ""},
		{"word", `two words`, ``, "invalid_input # pattern"},
		{"word", "\xff", ``, "invalid_input # json"},
		{"search", search, `{"hits":[` + hit + `]}`, ""},
		{"search", search, `{"hits":[` + hit + `,` + hit + `]}`, "invalid_output #/hits maxItems"},
		{"search", search, `{"hits":[{"doc_id":"d","score":1}]}`, "invalid_output #/hits/0 required"},
		{"search", search, `{"hits":[{"doc_id":"d","score":1,"span":[0,1],"text":"t"}]}`, "invalid_output #/hits/0/span properties"},
		{"index", `{"shard":0,"chunking":{}}`, `{"index":1.0}`, "invalid_output #/index type"},
	} {
		function, _ := terms.Function(test[0])
		ran := false
		result, err := function.Guard([]byte(test[1]), func() (abi.Result, error) {
			ran = true
			return abi.Result{Output: []byte(test[2]), Fuel: 7, Blobs: [][]byte{{1}}}, nil
		})
		got := ""
		if result.Fault != nil {
			got = string(result.Fault.Code) + " " + result.Fault.Detail
		}
		if err != nil || got != test[3] || ran == strings.HasPrefix(got, "invalid_input") ||
			ran && (string(result.Output) != test[2] || result.Fuel != 7) || (result.Blobs == nil) == (got == "") {
			t.Errorf("%q gave %q, %+v, %v", test, got, result, err)
		}
	}
	function, _ := terms.Function("json")
	trap := &abi.Fault{Code: abi.Trap}
	if result, _ := function.Guard([]byte("1"), func() (abi.Result, error) { return abi.Result{Fault: trap}, nil }); result.Fault != trap {
		t.Errorf("a trap became %v", result.Fault)
	}
	if _, err := function.Guard([]byte("1"), func() (abi.Result, error) { return abi.Result{}, errors.ErrUnsupported }); err == nil {
		t.Error("an error became a result")
	}
}

func TestFunctionsAndConfig(t *testing.T) {
	terms := example(t)
	if _, ok := terms.Function("absent"); ok || terms.CheckConfig(nil) == nil || terms.CheckConfig(map[string]string{"url": ""}) != nil {
		t.Error("the description was not held to")
	}
	function, ok := contract.Undescribed().Function("any")
	if !ok || function.Kind != abi.KindTool || function.HasSchema() || function.CheckInput([]byte{0xff}) != nil {
		t.Errorf("undescribed: %+v", function)
	}
}

// fill sets every field, so that a schema which lacks one refuses the value.
func fill(v reflect.Value) {
	if sample, ok := map[reflect.Type]any{
		reflect.TypeFor[abi.JSON](): abi.JSON(`{}`), reflect.TypeFor[abi.ClaimKind](): abi.Observed, reflect.TypeFor[abi.Ruling](): abi.Pass,
		reflect.TypeFor[abi.BlockKind](): abi.Paragraph, reflect.TypeFor[abi.Basis](): abi.ByWords,
	}[v.Type()]; ok {
		v.Set(reflect.ValueOf(sample))
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
		if hit, ok := v.Addr().Interface().(*abi.Hit); ok {
			hit.Span = nil // it has a span or a text
		}
		if input, ok := v.Addr().Interface().(*abi.ExtractInput); ok {
			input.Links[0].Cause = "" // only links that could be had are handed over
		}
	case reflect.String:
		v.SetString("a")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Float64:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func TestMessagesMatchTheirTypes(t *testing.T) {
	terms := example(t)
	scalar := regexp.MustCompile(`"\w+"|\d+|true|\{\}|\[0,0\]`)
	odd := rapid.SampledFrom([]string{"null", "1.0", "1e2", "-1", "-0", "1e308", strings.Repeat("9", 400), "4294967296", `"b"`, "[]", "[1,2,3]", "{}", "false"})
	for name, models := range map[string][2]any{
		"index": {abi.IndexInput{}, abi.IndexOutput{}}, "search": {abi.SearchInput{}, abi.SearchOutput{}},
		"extract": {abi.ExtractInput{}, abi.ExtractOutput{}}, "reason": {abi.ReasonInput{}, abi.ReasonOutput{}},
		"check": {abi.CheckInput{}, abi.CheckOutput{}},
	} {
		function, _ := terms.Function(name)
		for side, check := range []func([]byte) error{function.CheckInput, function.CheckOutput} {
			model := reflect.New(reflect.TypeOf(models[side]))
			fill(model.Elem())
			text, err := record.Marshal(model.Interface())
			if err = errors.Join(err, check(text)); err != nil {
				t.Fatalf("%T: %s: %v", models[side], text, err)
			}
			rapid.Check(t, func(t *rapid.T) {
				at := rapid.SampledFrom(scalar.FindAllIndex(text, -1)).Draw(t, "at")
				changed := []byte(string(text[:at[0]]) + odd.Draw(t, "value") + string(text[at[1]:]))
				if err := record.Unmarshal(changed, reflect.New(model.Type()).Interface()); err != nil && check(changed) == nil {
					t.Fatalf("%s passes, but does not decode: %v", changed, err)
				}
			})
		}
	}
}

func TestRefuseCredential(t *testing.T) {
	if err := contract.RefuseCredential("url", "https://me:hunter2@example.com"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a password in a URL gave %v", err)
	}
	for keys, refused := range map[string]bool{
		"key api_key apiKey APIKEY x-api-key openaiApiKey token GITHUB_TOKEN accesstoken password2 db.pass client_secret Authorization dsn": true,
		"max_tokens tokenizer author keywords monkey passages bypass path model url secretary":                                              false,
	} {
		for key := range strings.FieldsSeq(keys) {
			if err := contract.RefuseCredential(key, "https://example.com/a:b@c"); (err != nil) != refused {
				t.Errorf("%s: %v", key, err)
			}
		}
	}
}
