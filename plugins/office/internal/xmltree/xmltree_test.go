package xmltree

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func draw(into *strings.Builder, node Node) {
	if node.Name() == "" {
		into.WriteString(node.Text())
		return
	}
	into.WriteString("<" + node.Name())
	for name, value := range node.Attributes() {
		fmt.Fprintf(into, " %s=%q", strings.TrimPrefix(name, "xmlns:"), value)
	}
	into.WriteString(">")
	for child := range node.Content() {
		draw(into, child)
	}
	into.WriteString("</>")
}

// drawStandard draws the first element as encoding/xml reads it, if it can.
func drawStandard(source string) (picture string, ok bool) {
	var into strings.Builder
	for decoder, depth := xml.NewDecoder(strings.NewReader(source)), 0; ; {
		token, _ := decoder.Token()
		switch token := token.(type) {
		case nil, xml.Directive:
			return "", false
		case xml.StartElement:
			names := token.Name.Local
			into.WriteString("<" + token.Name.Local)
			for _, attribute := range token.Attr {
				names += attribute.Name.Local
				fmt.Fprintf(&into, " %s=%q", attribute.Name.Local, attribute.Value)
			}
			into.WriteString(">")
			if depth++; strings.Contains(names, ":") || depth > maxDepth {
				return "", false
			}
		case xml.EndElement:
			into.WriteString("</>")
			if depth--; depth == 0 {
				return into.String(), true
			}
		case xml.CharData:
			if depth > 0 {
				into.Write(token)
			}
		}
	}
}

// FuzzParse holds that the tree has what encoding/xml finds, but for the line
// ends that it changes.
func FuzzParse(f *testing.F) {
	f.Add(`<?xml version="1.0"?><w:p xmlns:w="u" a='>"' w:val = "1&amp;"><!-- <x> --><w:t b=">">a &lt;&#x3bc;&#65; <![CDATA[<b>&lt;]]></w:t ><br /><i c=""/></w:p>`)
	f.Fuzz(func(t *testing.T, source string) {
		root, err := Parse(source)
		var got strings.Builder
		draw(&got, root)
		want, comparable := drawStandard(source)
		if !comparable || !utf8.ValidString(source) || strings.Contains(source, "\r") || strings.Contains(source, "AlternateContent") {
			return
		}
		if err != nil || got.String() != want {
			t.Fatalf("got %s, %v; want %s", &got, err, want)
		}
	})
}

func TestTheFirstAlternativeStandsForAll(t *testing.T) {
	root, err := Parse(`<a><mc:AlternateContent> <mc:Choice><b/><c/></mc:Choice><mc:Fallback><x/></mc:Fallback></mc:AlternateContent><d/></a>`)
	var got strings.Builder
	draw(&got, root)
	if want := "<a><b></><c></><d></></>"; err != nil || got.String() != want {
		t.Errorf("got %s, %v; want %s", &got, err, want)
	}
}
