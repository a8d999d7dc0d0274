package codec

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

// tree reads any value in the form that encoding/json gives it.
func tree(r *Reader) any {
	switch r.Peek() {
	case KindText:
		return r.Text()
	case KindNumber:
		return json.Number(r.Number())
	case KindBool:
		return r.Bool()
	case KindArray:
		values := []any{}
		for r.Array(); r.Element(); {
			values = append(values, tree(r))
		}
		return values
	case KindObject:
		members := map[string]any{}
		for r.Object(); r.Member(); {
			key := r.Key()
			members[key] = tree(r)
		}
		return members
	}
	r.Skip()
	return nil
}

type failer interface{ Fatalf(string, ...any) }

// readsAsOthersDo holds the reader to jsontext on what is JSON, and to
// encoding/json on what it means.
func readsAsOthersDo(t failer, text string) {
	valid := jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true))
	r, skipper := NewReader(text), NewReader(text)
	got := tree(r)
	skipper.Skip()
	if err := r.End(); (err == nil) != valid && strings.Count(text, "[")+strings.Count(text, "{") <= MaxDepth || (err == nil) != (skipper.End() == nil) {
		t.Fatalf("%q: got %v, and %v when skipping; valid is %v", text, err, skipper.End(), valid)
	} else if err == nil {
		var want any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %#v, want %#v, %v", text, got, want, err)
		}
	}
	readsScalar(t, text, func(r *Reader) int64 { return r.Int(64) })
	readsScalar(t, text, func(r *Reader) int8 { return int8(r.Int(8)) })
	readsScalar(t, text, func(r *Reader) uint64 { return r.Uint(64) })
	readsScalar(t, text, func(r *Reader) float64 { return r.Float(64) })
	readsScalar(t, text, func(r *Reader) float32 { return float32(r.Float(32)) })
	readsScalar(t, text, (*Reader).Bool)
}

func readsScalar[T comparable](t failer, text string, read func(*Reader) T) {
	var want T
	wantErr := json.Unmarshal([]byte(text), &want)
	r := NewReader(text)
	if got, err := read(r), r.End(); (err == nil) != (wantErr == nil) || err == nil && got != want {
		t.Fatalf("%q as %T: got %v, %v; want %v, %v", text, want, got, err, want, wantErr)
	}
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e+3,true,false,null],"b":{"":"x"}, "c" : []}`, `"\ud83d\ude00 \u00e9\n\/ 日本語, and more"`,
		`"\ud83d"`, "\"\xff\"", "\"1234567\xc3\"", `[1,]`, `[,1]`, `{"a":1,}`, `{,"a":1}`, `[null[]]`, `01`, `1.`, `-`, `1e999`,
		`0.1`, `999999999999999`, `9007199254740993`, `-0`, "1\x00", ``,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { readsAsOthersDo(t, text) })
}

func TestReaderOnNearlyJSON(t *testing.T) {
	piece := rapid.SampledFrom(strings.Split(`{|}|[|]|,|:|"|"a"|"k":|null|true| |0|7|123456|.|-|e|\|\n|\u00e9|\ud83d|\ude00|é|eight...|`+"\xff|\n", "|"))
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), "")
			for _, whole := range []string{text, `"` + text + `"`, `[` + text + `]`, `{"a":1,` + text + `}`} {
				readsAsOthersDo(t, whole)
			}
		}
		readsAsOthersDo(t, rapid.StringMatching(`[0-9]{1,18}(\.[0-9]{1,18})?`).Draw(t, "decimal"))
	})
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key, text := rapid.String().Draw(t, "key"), rapid.String().Draw(t, "text")
		f := rapid.Float64().Draw(t, "float")
		var w Writer
		w.Object()
		w.Key(key)
		w.Array()
		w.Text(text)
		w.Float(f, 64)
		w.Raw(" [ ] ")
		w.Null()
		w.EndArray()
		w.EndObject()
		written, err := w.End()
		var got map[string][]any
		if err != nil || json.Unmarshal(written, &got) != nil || !reflect.DeepEqual(got, map[string][]any{key: {text, f, []any{}, nil}}) {
			t.Fatalf("wrote %s, %v", written, err)
		}
		readsAsOthersDo(t, string(written))
	})
}

func TestWriterRefusesWhatIsNotJSON(t *testing.T) {
	for i, write := range []func(*Writer){
		func(w *Writer) { w.Text("caf\xe9") },
		func(w *Writer) { w.Float(math.NaN(), 64) },
		func(w *Writer) { w.Float(math.Inf(-1), 64) },
		func(w *Writer) { w.Number("1,2") },
		func(w *Writer) { w.Raw(`1,"admin":true`) },
		func(w *Writer) { w.Raw("") },
	} {
		var w Writer
		write(&w)
		if written, err := w.End(); err == nil {
			t.Errorf("case %d wrote %s", i, written)
		}
	}
}

func TestNumberKeepsItsSpelling(t *testing.T) {
	var n Number
	if err := Unmarshal([]byte(" 19.90 "), &n); err != nil {
		t.Fatal(err)
	}
	if written, err := Marshal(n); string(written) != "19.90" {
		t.Errorf("got %s, %v", written, err)
	}
}

func TestErrorsSayWhere(t *testing.T) {
	for text, want := range map[string]string{
		`{"count": "7"}`:                   `JSON: expected a number at byte 10, after the key "count"`,
		`{"count": 7.5}`:                   `JSON: expected an integer of 64 bits at byte 10, after the key "count"`,
		`{"a":` + strings.Repeat("[", 1e6): `JSON: nested too deeply at byte ` + strconv.Itoa(5+MaxDepth) + `, after the key "a"`,
		`[]`:                               `JSON: expected an object at byte 0`,
	} {
		r := NewReader(text)
		for r.Object(); r.Member(); {
			if r.Key() == "count" {
				r.Int(64)
			} else {
				r.Skip()
			}
		}
		if err := r.End(); err == nil || err.Error() != want {
			t.Errorf("%.20s: got %v, want %s", text, err, want)
		}
	}
}
