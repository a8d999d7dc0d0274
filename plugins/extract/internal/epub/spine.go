package epub

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"golang.org/x/net/html"
)

type page struct{ name, mediaType string }

// spine returns the pages in reading order, and the book's title.
func (b *book) spine() (pages []page, title string, err error) {
	var root string
	err = b.eachElement("META-INF/container.xml", func(e element) {
		if e.name == "rootfile" {
			root = cmp.Or(root, resolve("", e.attributes["full-path"]))
		}
	})
	if err != nil {
		return nil, "", err
	}
	manifest := map[string]page{}
	var order []string
	err = b.eachElement(cmp.Or(root, "a package file"), func(e element) {
		switch e.name {
		case "title":
			title = cmp.Or(title, e.text)
		case "item":
			manifest[e.attributes["id"]] = page{resolve(root, e.attributes["href"]), e.attributes["media-type"]}
		case "itemref":
			order = append(order, e.attributes["idref"])
		}
	})
	if err == nil && len(order) == 0 {
		err = errors.New("the book is damaged: its spine lists no pages")
	}
	for _, id := range order {
		pages = append(pages, cmp.Or(manifest[id], page{name: id}))
	}
	return pages, title, err
}

// element is an XML start tag, in lower case and without its prefix, and the
// text right after it.
type element struct {
	name, text string
	attributes map[string]string
}

// eachElement uses HTML's tokenizer, which the module has already. It is enough
// for these flat lists, and encoding/xml would make the module slower to compile.
func (b *book) eachElement(name string, visit func(element)) error {
	file, err := b.read(name)
	if err != nil {
		return err
	}
	tokens := html.NewTokenizer(bytes.NewReader(file))
	var open element
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		if token.Type == html.TextToken {
			open.text += token.Data
			continue
		}
		visit(open)
		open = element{}
		if token.Type == html.StartTagToken || token.Type == html.SelfClosingTagToken {
			tokens.NextIsNotRawText()
			open.name, open.attributes = token.Data[strings.LastIndexByte(token.Data, ':')+1:], map[string]string{}
			for _, attribute := range token.Attr {
				open.attributes[attribute.Key] = attribute.Val
			}
		}
	}
	visit(open)
	return nil
}
