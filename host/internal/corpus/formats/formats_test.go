package formats

import (
	"bytes"
	"encoding/json"
	"testing"
)

func TestOnlyWellKnownNamesNeedNoExtension(t *testing.T) {
	for name, want := range map[string]Format{"README": Text, "legal/License": Text, "README.pdf": Other, "id_rsa": Other, "credentials": Other} {
		if got := Of(name); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

// FuzzLines holds that a line which is read has the text that encoding/json finds.
func FuzzLines(f *testing.F) {
	f.Add([]byte(`{"_id": 1, "title": "t", "text": "a\n\u00e9\ud83d\ude00", "metadata": {"a": [1.0]}}`))
	f.Add([]byte(`{"id": "a", "contents" : "plain" }`))
	f.Fuzz(func(t *testing.T, data []byte) {
		data, _, _ = bytes.Cut(data, []byte("\n"))
		for line, err := range (Block{1, data}).Lines() {
			if err != nil {
				return
			}
			var members map[string]json.RawMessage
			if err := json.Unmarshal(bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF"))), &members); err != nil {
				t.Fatal(err)
			}
			var want string
			for _, name := range []string{"contents", "text"} {
				_ = json.Unmarshal(members[name], &want) // one that is absent or null changes nothing
			}
			if string(line.Text) != want || line.ID == "" {
				t.Fatalf("got %+v, want the text %q", line, want)
			}
		}
	})
}
