// Package odf reads OpenDocument texts, spreadsheets and presentations. They
// share their paragraphs, lists, tables and drawings.
package odf

import (
	"errors"
	"path"

	"github.com/spanseal/spanseal/plugins/office/internal/archive"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// reader holds what all the stories of a document share.
type reader struct {
	file     *archive.File
	document *layout.Document
	styles   *styles
	lists    lists
	// controls are the fields of the forms, by id.
	controls map[string]xmltree.Node
	// masters are the page styles that the text has asked for.
	masters map[string]bool
	// pictures counts those so far.
	pictures int
	// skipsCharts is set where a chart only repeats cells, and within a chart.
	skipsCharts bool
	// onSlides says that all the lists of a shape are one, whatever their styles.
	onSlides bool
}

// Is reports whether a file is in this family of formats.
func Is(file *archive.File) bool { return file.Has("mimetype") || file.Has("content.xml") }

// Read writes a file's content.
func Read(document *layout.Document, file *archive.File) {
	if file.OptionalXML("META-INF/manifest.xml").Find("encryption-data").Exists() {
		file.Fail(errors.New("the file is encrypted; save it again without a password"))
	}
	document.Title = file.OptionalXML("meta.xml").Find("title").Text()
	common, content := file.OptionalXML("styles.xml"), file.XML("content.xml")
	r := &reader{file: file, document: document, styles: readStyles(common, content), controls: map[string]xmltree.Node{}, masters: map[string]bool{}}
	switch body := content.Child("body").First(); body.Name() {
	case "text":
		r.readText(body, common)
	case "spreadsheet":
		r.readSheets(body)
	case "presentation":
		r.readSlides(body, common)
	default:
		file.Fail(errors.New("the file holds no text, spreadsheet or presentation"))
	}
	document.Pictures = r.pictures > 0
}

func (r *reader) readText(body, common xmltree.Node) {
	look := layout.Look{Paper: r.pageColor(body, common)}
	r.document.Body(r.story(look).read(body))

	// Headers and footers have automatic styles of their own.
	r.styles = readStyles(common, common)
	masters := common.Child("master-styles")
	r.masters["Standard"] = true
	for master := range masters.All("master-page") {
		if r.masters[master.Attr("name")] {
			r.masters[master.Attr("next-style-name")] = true
		}
	}
	for master := range masters.All("master-page") {
		for margin := range master.Children() {
			if r.masters[master.Attr("name")] && !margin.IsNot("display") {
				r.document.Write(layout.Furniture(r.story(layout.Look{}).read(margin)))
			}
		}
	}
}

// pageColor is white unless some page has a colour, or a drawing behind its text.
func (r *reader) pageColor(body, common xmltree.Node) layout.Color {
	for page := range common.Descendants("page-layout-properties") {
		background := style{}
		r.styles.take(background, page)
		if background.shaded() || page.Child("background-image").Attr("href") != "" {
			return 0
		}
	}
	for _, kind := range []string{"frame", "custom-shape", "rect"} {
		for shape := range body.Descendants(kind) {
			if r.styles.ofShape(shape)["run-through"] == "background" && shape.Attr("anchor-type") != "as-char" {
				return 0
			}
		}
	}
	return layout.White
}

// extensions gives those of the documents that can be embedded, by their bodies.
var extensions = map[string]string{"text": ".odt", "spreadsheet": ".ods", "presentation": ".odp"}

// object returns the root of an embedded equation or chart. Any other object is
// handed on, or reported as unread.
func (r *reader) object(element xmltree.Node) xmltree.Node {
	if inline := element.Child("math"); inline.Exists() {
		return inline
	}
	name := path.Clean(element.Attr("href"))
	root := r.file.OptionalXML(name + "/content.xml")
	switch kind := root.Child("body").First().Name(); {
	case root.Name() == "math" || kind == "chart":
		return root
	case extensions[kind] != "":
		r.document.Attach(name+extensions[kind], r.file.Folder(name))
	case r.file.Has(name):
		r.document.Unread(name, "it is an OLE object, which only its own program can read")
	default:
		r.document.Unread(name, "its content is not in the file, or of a kind that is not read")
	}
	return xmltree.Node{}
}
