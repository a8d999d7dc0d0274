package sample

import (
	"testing"

	"github.com/spanseal/spanseal/sdk/go/codec"
	"github.com/spanseal/spanseal/sdk/go/internal/codectest"
)

func TestCodecsAgreeWithEncodingJSON(t *testing.T) {
	codectest.Agree(t, func(r *codec.Reader, v *everything) { v.ReadJSON(r) }, func(w *codec.Writer, v *everything) { v.WriteJSON(w) })
}

func TestStrictness(t *testing.T) {
	for text, want := range map[string]string{
		`{"price":19.90,"span":[1,2],"other":[{}]}`: `{"price":19.90,"span":[1,2]}`,
		`{"Price":1,"span":null}`:                   `{"price":0,"span":[0,0]}`,
		`{"span":[1]}`:                              "",
		`{"span":[1,2,3]}`:                          "",
		`{"other":[}`:                               "",
	} {
		var v priced
		err := codec.Unmarshal([]byte(text), &v)
		if got, _ := codec.Marshal(&v); (err != nil) != (want == "") || err == nil && string(got) != want {
			t.Errorf("%s became %s, %v", text, got, err)
		}
	}
}
