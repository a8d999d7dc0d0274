// Package jsondiff says where two JSON values differ.
package jsondiff

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/record"
)

const (
	// most bounds how many differences are listed, and maxDepth how far down.
	most     = 20
	maxDepth = 16
	// shown bounds the characters of a value that a difference keeps.
	shown = 200
)

// Models compares the JSON of two Go values. It returns nothing only if they
// are equal, or encode to the same bytes.
func Models(want, got any) []record.Difference {
	if reflect.DeepEqual(want, got) {
		return nil
	}
	wantText, err := json.Marshal(want, json.Deterministic(true))
	if err != nil {
		return []record.Difference{{Want: "a value that can be encoded", Got: err.Error()}}
	}
	gotText, err := json.Marshal(got, json.Deterministic(true))
	if err != nil {
		return []record.Difference{{Want: shorten(wantText, 0), Got: err.Error()}}
	}
	return compare(nil, "", 0, wantText, gotText)
}

func compare(found []record.Difference, at jsontext.Pointer, depth int, want, got jsontext.Value) []record.Difference {
	if bytes.Equal(want, got) || len(found) >= most {
		return found
	}
	before := len(found)
	if depth < maxDepth && want.Kind() == got.Kind() {
		wantParts, gotParts := parts(want), parts(got)
		names := slices.AppendSeq(slices.Collect(maps.Keys(wantParts)), maps.Keys(gotParts))
		slices.SortFunc(names, byNumberThenName)
		for _, name := range slices.Compact(names) {
			found = compare(found, at.AppendToken(name), depth+1, wantParts[name], gotParts[name])
		}
	}
	if len(found) > before {
		return found
	}
	common := 0
	for common < min(len(want), len(got)) && want[common] == got[common] {
		common++
	}
	return append(found, record.Difference{Pointer: string(at), Want: shorten(want, common), Got: shorten(got, common)})
}

// parts returns the members of an object or the items of an array.
func parts(value jsontext.Value) (parts map[string]jsontext.Value) {
	var items []jsontext.Value
	if json.Unmarshal(value, &parts) != nil && json.Unmarshal(value, &items) == nil {
		parts = make(map[string]jsontext.Value, len(items))
		for i, item := range items {
			parts[strconv.Itoa(i)] = item
		}
	}
	return parts
}

func byNumberThenName(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// shorten keeps the part of a long value around where it starts to differ.
func shorten(value []byte, differsAt int) string {
	if len(value) <= shown {
		return string(value)
	}
	from := max(min(differsAt-shown/4, len(value)-shown), 0)
	text := string(bytes.ToValidUTF8(value[from:from+shown], nil))
	if from > 0 {
		text = "…" + text
	}
	if from+shown < len(value) {
		text += "…"
	}
	return text
}
