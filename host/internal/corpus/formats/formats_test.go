package formats

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

const markdown = `---
title: front matter
---
# Policy #

` + "```sh\n# a comment\n```\n" + `
    # indented code
#hashtag

## Learning C#
Two
lines
---

- item
---

Last
====
`

func TestOnlyWellKnownNamesNeedNoExtension(t *testing.T) {
	for name, want := range map[string]Format{"README": Text, "legal/License": Text, "README.pdf": Other, "id_rsa": Other, "credentials": Other} {
		if got := Of(name); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

func TestOutline(t *testing.T) {
	for _, text := range []string{markdown, strings.ReplaceAll(markdown, "\n", "\r\n"), strings.ReplaceAll(markdown, "\n", "\r")} {
		title, sections := Outline([]byte(text))
		var got []string
		for _, section := range sections {
			got = append(got, section.Heading+"@"+text[section.Start:section.Start+3])
		}
		if want := "Policy@# P, Learning C#@## , Two lines@Two, Last@Las"; title != "Policy" || strings.Join(got, ", ") != want {
			t.Errorf("title %q, sections %q", title, got)
		}
	}
}

func FuzzOutline(f *testing.F) {
	f.Add(markdown)
	f.Fuzz(func(t *testing.T, text string) {
		_, sections := Outline([]byte(text))
		last := -1
		for _, section := range sections {
			if section.Start <= last || section.Start >= len(text) || utf8.ValidString(text) && !utf8.ValidString(section.Heading) {
				t.Fatalf("sections %+v", sections)
			}
			last = section.Start
		}
	})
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
