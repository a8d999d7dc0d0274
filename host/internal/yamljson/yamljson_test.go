package yamljson_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
	"github.com/spanseal/spanseal/host/internal/yamljson"
)

func TestToJSON(t *testing.T) {
	for text, want := range map[string]string{
		"":                                               `null`,
		"# only a comment\n":                             `null`,
		"---\na: 1\n---\n":                               `{"a":1}`,
		"b: 1\na: 2":                                     `{"b":1,"a":2}`,
		"n: 123456789012345678901234567890":              `{"n":123456789012345678901234567890}`,
		"- 19.90\n- 1e999\n- -0.10E+2":                   `[19.90,1e999,-0.10E+2]`,
		"[+1, .5, -.5, 5., 0x1F, 0o17]":                  `[1,0.5,-0.5,5,31,15]`,
		"[007, 1_000, 1:30, 2024-02-29, 1.2.3]":          `["007","1_000","1:30","2024-02-29","1.2.3"]`,
		"[no, on, True, ~, 'true', \"1\"]":               `["no","on",true,null,"true","1"]`,
		"[!!str 1, !!int '2']":                           `["1",2]`,
		"1: a\ntrue: b":                                  `{"1":"a","true":"b"}`,
		"a: |\r\n  x\r\n  y\r\n":                         `{"a":"x\ny\n"}`,
		"a: &x {k: 1, l: 2}\nb: {<<: *x, k: 3}":          `{"a":{"k":1,"l":2},"b":{"k":3,"l":2}}`,
		"{\n\t\"a\": \"\\ud83d\\ude00\", \"n\": 1.50\n}": `{"a":"\ud83d\ude00","n":1.50}`,
	} {
		if got, err := yamljson.ToJSON("f.yaml", []byte(text)); err != nil || string(got) != want {
			t.Errorf("%q gave %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestEncodings(t *testing.T) {
	for _, text := range []string{"a: é😀\r\n", "{\"a\": \"é😀\"}\r\n"} {
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{"\uFEFF" + text, little, big} {
			if got, err := yamljson.ToJSON("f", []byte(saved)); err != nil || string(got) != `{"a":"é😀"}` {
				t.Errorf("%q gave %s, %v", saved, got, err)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	aliases := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for _, test := range [][3]string{
		{"f.yaml", "a: 1\nb: 2\na: 3", `f.yaml:3: the key "a" appears twice`},
		{"f.json", "{\"a\": 1,\n\"a\": 2}", `f.json:2: the key "a" appears twice`},
		{"f.json", "{\n\"a\": yes}", "f.json:2: not JSON"},
		{"f.json", "", "f.json:1: not JSON"},
		{"f.yaml", "a:\n\tb: 1", "f.yaml:2: not YAML"},
		{"f.yaml", "a: 1\nb: c: d", "f.yaml:2: not YAML"},
		{"f.yaml", "a: 1\nb: *c", "f.yaml:2: not YAML"},
		{"f.yaml", "a: 1\nb: caf\xe9", "f.yaml:2: this is not UTF-8"},
		{"f.yaml", "a: 1\n---\nb: 2", "f.yaml:2: a second document"},
		{"f.yaml", "a: .inf", "f.yaml:1: JSON has no number"},
		{"f.yaml", "a: !env HOME", `f.yaml:1: the tag "!env"`},
		{"f.yaml", "a: {{name}}", "f.yaml:1: a key must be text"},
		{"f.yaml", "a: &a [*a]", "nested more than"},
		{"f.yaml", "a: &a {<<: *a}", "nested more than"},
		{"f.yaml", aliases, "aliases make the document too large"},
		{"f.yaml", strings.Repeat("[", 100_000), "f.yaml:1:"},
		{"f.yaml", strings.Repeat(" ", yamljson.MaxSize+1), "larger than 8 MiB"},
	} {
		if _, err := yamljson.ToJSON(test[0], []byte(test[1])); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%.60q gave %v; want %s", test[1], err, test[2])
		}
	}
}

func TestEdits(t *testing.T) {
	const file = "# head\n\nplugins:   # all\n    a:\n        # why\n        path: a.wasm # here\n        list:\n        - 1\n\n    b: {path: b.wasm} # short\n\n# next\nhost: {}\n"
	for _, test := range []struct{ before, path, value, after string }{
		{"", "plugins.c.path", "c", "plugins:\n  c:\n    path: c\n"},
		{"# mine", "plugins.c.path", "1.0", "# mine\nplugins:\n  c:\n    path: \"1.0\"\n"},
		{"plugins: {} # none\r\nx: 1\r\n", "plugins.c.path", "c", "plugins: # none\r\n  c:\r\n    path: c\r\nx: 1\r\n"},
		{"plugins: # none\n  # a: b\nx: 1\n", "plugins.c", "c", "plugins: # none\n  c: c\n  # a: b\nx: 1\n"},
		{file, "plugins.c.url", "u", strings.Replace(file, "# short\n", "# short\n    c:\n      url: u\n", 1)},
		{file, "plugins.a.url", "u", strings.Replace(file, "- 1\n", "- 1\n        url: u\n", 1)},
		{file, "plugins.a.path", "z.wasm", strings.Replace(file, "a.wasm", "z.wasm", 1)},
		{file, "plugins.b.path", "z.wasm", strings.Replace(file, "b.wasm", "z.wasm", 1)},
		{file, "plugins.b", "", strings.Replace(file, "    b: {path: b.wasm} # short\n", "", 1)},
		{file, "plugins.a", "", "# head\n\nplugins:   # all\n\n    b: {path: b.wasm} # short\n\n# next\nhost: {}\n"},
		{file, "plugins.absent.path", "", file},
	} {
		got, err := yamljson.Delete([]byte(test.before), strings.Split(test.path, "."))
		if test.value != "" {
			got, err = yamljson.Set([]byte(test.before), strings.Split(test.path, "."), test.value)
		}
		if err != nil || string(got) != test.after {
			t.Errorf("%s=%q gave %v and\n%s\nwant\n%s", test.path, test.value, err, got, test.after)
		}
	}
	if got, err := yamljson.Set([]byte("a: &x\n  path: 1\nb: *x\n"), []string{"a", "path"}, "2"); err == nil {
		t.Errorf("an edit reached through an alias:\n%s", got)
	}
}

func TestAnyTextCanBeSet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key, value := rapid.StringMatching(`[A-Za-z0-9][A-Za-z0-9_-]{0,8}`).Draw(t, "key"), rapid.String().Draw(t, "value")
		edited, err := yamljson.Set([]byte("top: # kept\n"), []string{"top", key}, value)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := yamljson.ToJSON("f", edited)
		var got map[string]map[string]string
		if err := json.Unmarshal(text, &got); err != nil || !reflect.DeepEqual(got["top"], map[string]string{key: value}) || !strings.Contains(string(edited), "# kept") {
			t.Fatalf("%s: %v", edited, err)
		}
	})
}

func FuzzFile(f *testing.F) {
	for _, seed := range []string{"a: &x {b: [1, .5]} # c\nd: {<<: *x}\n", "a:\n  b: |\n    text\n  c:\n  - 1\n", `{"a": {"b": null}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := yamljson.ToJSON("f", data); err == nil && !jsontext.Value(text).IsValid() {
			t.Fatalf("not JSON: %s", text)
		}
		yamljson.Lines(data)("/a/b/0")
		_, _ = yamljson.Set(data, []string{"a", "b"}, "c")
		_, _ = yamljson.Delete(data, []string{"a", "b"})
	})
}
