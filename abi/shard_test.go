package abi_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
)

var longID = strings.Repeat("long/", 30)

var entries = []abi.ShardEntry{
	{ID: "a", Title: "First", Extra: []byte("{}"), Text: []byte("é😀日本語"), Size: 15},
	{ID: "ab"},
	{ID: longID + "1", Text: []byte("one"), Size: 3},
	{ID: longID + "2", Text: []byte("the end"), Offset: 100, Size: 107},
}

func TestShardGivesBackItsEntries(t *testing.T) {
	data := abi.AppendShard(nil, entries)
	shard, err := abi.OpenShard(bytes.NewReader(data), len(data))
	if err != nil || shard.Len() != len(entries) {
		t.Fatalf("opened %+v, %v", shard, err)
	}
	at := func(span abi.Span) string { return string(data[span[0]:span[1]]) }
	for _, want := range entries {
		got, found, err := shard.Find(want.ID)
		if !found || at(got.ID) != want.ID || at(got.Title) != want.Title || at(got.Extra) != string(want.Extra) ||
			at(got.Text) != string(want.Text) || got.Offset != want.Offset || got.Size != want.Size {
			t.Errorf("Find(%q) = %+v, %v, %v", want.ID, got, found, err)
		}
	}
	for _, id := range []string{"", "aa", longID, longID + "11", "z"} {
		if _, found, err := shard.Find(id); found || err != nil {
			t.Errorf("Find(%q) = %v, %v", id, found, err)
		}
	}
	if n := testing.AllocsPerRun(10, func() { _, _, _ = shard.Find(entries[3].ID) }); n != 0 {
		t.Errorf("Find allocates %v times", n)
	}
}

func FuzzShard(f *testing.F) {
	f.Add(abi.AppendShard(nil, entries), "ab")
	f.Add(abi.AppendShard(nil, nil), "")
	f.Fuzz(func(t *testing.T, data []byte, id string) {
		shard, err := abi.OpenShard(bytes.NewReader(data), len(data))
		if err != nil {
			return
		}
		for i := range shard.Len() {
			part, err := shard.Part(i)
			if err != nil {
				continue
			}
			for _, span := range []abi.Span{part.ID, part.Title, part.Extra, part.Text} {
				if span[0] < 0 || span.Len() < 0 || span[1] > len(data) {
					t.Fatalf("part %d lies outside the shard: %+v", i, part)
				}
			}
			if part.Offset < 0 || part.Offset+part.Text.Len() > part.Size {
				t.Fatalf("part %d lies outside its document: %+v", i, part)
			}
		}
		if part, found, _ := shard.Find(id); found && string(data[part.ID[0]:part.ID[1]]) != id {
			t.Fatalf("Find(%q) gave another document", id)
		}
	})
}
