package docx

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"
)

type events struct{ strings.Builder }

func (e *events) start(element string, a attributes) {
	e.WriteString("<" + element + ">")
	a.value()
}
func (e *events) end(element string) { e.WriteString("</" + element + ">") }
func (e *events) characters(string)  {}

// FuzzScan holds that the scanner finds the elements that encoding/xml does.
func FuzzScan(f *testing.F) {
	f.Add(`<?xml version="1.0"?><w:p a='>"' w:val="1"><!-- <x> --><w:t>a &lt; <![CDATA[<b>]]></w:t ><br /></w:p>`)
	f.Fuzz(func(t *testing.T, text string) {
		var got, want events
		scanErr := scan(text, &got)
		for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			switch token := token.(type) {
			case nil, xml.Directive: // malformed, or a DTD, which the format forbids
				return
			case xml.StartElement:
				if strings.Contains(token.Name.Local, ":") {
					return
				}
				want.start(token.Name.Local, "")
			case xml.EndElement:
				want.end(token.Name.Local)
			}
		}
		if scanErr != nil || got.String() != want.String() {
			t.Fatalf("got %s, %v; want %s", &got, scanErr, &want)
		}
	})
}
