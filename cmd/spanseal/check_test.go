package main

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestCheckReadsOneAnswerOrMany(t *testing.T) {
	const good, open = `{"answer": "Tea is free.", "sources": ["Tea is free."]}`, `{"answer": "Tea is hot.", "sources": ["Tea is free."]}`
	asWindowsSaves, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("\r\n" + strings.ReplaceAll(good, `, "`, ",\r\n\"") + "\r\n")
	o := newOffice(t, map[string]string{
		"one.json": asWindowsSaves, "open.json": open, "many.jsonl": good + "\r\n\r\n" + `{"answer": "A.", "contexts": []}` + "\r\n" + open,
	})
	o.wantAll(o.spanseal(0, "check", "one.json", "--strict"), "Validated", "✓ Tea is free.", "source-1.md")
	o.wantAll(o.spanseal(2, "check", "open.json", "--strict"), "? Tea is hot.", "“Tea is free.”")
	o.wantAll(o.spanseal(1, "check", "many.jsonl", "--json"), `"verdict":"validated"`, "unknown member /contexts", `"line":3`, `"verdict":"unchecked"`)
}
