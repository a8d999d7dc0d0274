// Package codectest holds generated codecs against encoding/json.
package codectest

import (
	"encoding/json"
	"flag"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

// -rapid.seed=0 on the command line still explores with a random seed.
func init() { _ = flag.Set("rapid.seed", "1") }

// Agree checks on random values that read and write do what encoding/json does.
func Agree[T any](t *testing.T, read func(*codec.Reader, *T), write func(*codec.Writer, *T)) {
	t.Run(reflect.TypeFor[T]().Name(), rapid.MakeCheck(func(t *rapid.T) {
		var value, got, want T
		fill(t, reflect.ValueOf(&value).Elem(), 0)
		theirs, err := json.Marshal(&value)
		if err != nil || json.Unmarshal(theirs, &want) != nil {
			t.Fatalf("encoding/json gave %s, %v", theirs, err)
		}
		r := codec.NewReader(string(theirs))
		read(r, &got)
		if r.End() != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("read %s\nas %+v, %v", theirs, got, r.End())
		}
		var w codec.Writer
		write(&w, &value)
		ours, err := w.End()
		var ourTree, theirTree any
		if err != nil || json.Unmarshal(ours, &ourTree) != nil || json.Unmarshal(theirs, &theirTree) != nil || !same(ourTree, theirTree) {
			t.Fatalf("wrote %s, %v\nwant %s", ours, err, theirs)
		}
	}))
}

// same compares JSON values, allowing for [] and {} in place of null.
func same(ours, theirs any) bool {
	switch ours := ours.(type) {
	case []any:
		others, _ := theirs.([]any)
		return slices.EqualFunc(ours, others, same) && (others != nil || theirs == nil)
	case map[string]any:
		others, _ := theirs.(map[string]any)
		return maps.EqualFunc(ours, others, same) && (others != nil || theirs == nil)
	}
	return ours == theirs
}

// fill gives v a random value, which is often zero.
func fill(t *rapid.T, v reflect.Value, depth int) {
	if depth > 0 && rapid.IntRange(0, 5).Draw(t, "zero") == 5 || depth > 5 || !v.CanSet() && v.Kind() != reflect.Struct {
		return
	}
	switch v.Type() {
	case reflect.TypeFor[abi.JSON]():
		v.SetBytes([]byte(rapid.SampledFrom([]string{`{"a":[1,null]}`, `"é"`, `19.90`}).Draw(t, "json")))
		return
	case reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(int64(rapid.Int32().Draw(t, "time")), 0).UTC()))
		return
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString(rapid.String().Draw(t, "text"))
	case reflect.Float32:
		v.SetFloat(float64(rapid.Float32().Draw(t, "float")))
	case reflect.Float64:
		v.SetFloat(rapid.Float64().Draw(t, "float"))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), depth+1)
	case reflect.Struct:
		for i := range v.NumField() {
			fill(t, v.Field(i), depth+1)
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range rapid.IntRange(0, 2).Draw(t, "size") {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(t, key, depth+1)
			fill(t, value, depth+1)
			v.SetMapIndex(key, value)
		}
	case reflect.Slice:
		size := rapid.IntRange(0, 6-depth).Draw(t, "size")
		v.Set(reflect.MakeSlice(v.Type(), size, size))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(t, v.Index(i), depth+1)
		}
	default:
		if n := rapid.Int64().Draw(t, "integer"); v.CanInt() {
			v.SetInt(n)
		} else {
			v.SetUint(uint64(n))
		}
	}
}
