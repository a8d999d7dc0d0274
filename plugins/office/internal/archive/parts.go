package archive

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// Part is an entry of an Office Open XML file, with its links to others. The
// zero value stands for one that is absent.
type Part struct {
	Name  string
	file  *File
	links map[string]string // from an id to an entry's name
	kinds map[string]string // from the last word of a link's type to the first such entry
}

// Root returns the part that stands for the whole file, and links to its main one.
func (f *File) Root() Part { return f.part("") }

func (f *File) part(name string) Part {
	p := Part{name, f, map[string]string{}, map[string]string{}}
	folder, base := path.Split(name)
	for link := range f.OptionalXML(folder + "_rels/" + base + ".rels").Children() {
		if link.Attr("TargetMode") == "External" {
			continue
		}
		target, absolute := strings.CutPrefix(link.Attr("Target"), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		if unescaped, err := url.PathUnescape(target); err == nil && !f.Has(target) {
			target = unescaped
		}
		p.links[link.Attr("Id")] = target
		if kind := path.Base(link.Attr("Type")); p.kinds[kind] == "" {
			p.kinds[kind] = target
		}
	}
	return p
}

func (p Part) open(name string) Part {
	if name == "" {
		return Part{}
	}
	return p.file.part(name)
}

// Link returns the part that an id refers to. One outside the file is absent.
func (p Part) Link(id string) Part { return p.open(p.links[id]) }

// Need is like [Part.Link] for a part without which the file is damaged.
func (p Part) Need(id string) Part {
	if p.links[id] == "" {
		p.file.Fail(fmt.Errorf("the file is damaged: %s lacks the link %.40q", p.Name, id))
	}
	return p.Link(id)
}

// Related returns the first linked part of a kind, such as "styles".
func (p Part) Related(kind string) Part { return p.open(p.kinds[kind]) }

// Exists reports whether the file has the part.
func (p Part) Exists() bool { return p.file != nil && p.file.Has(p.Name) }

// Read returns the content of a part that exists.
func (p Part) Read() string { return p.file.Read(p.Name) }

// XML returns the part's root element. It is an error if the file links to the
// part and lacks it.
func (p Part) XML() xmltree.Node {
	if p.file == nil {
		return xmltree.Node{}
	}
	return p.file.XML(p.Name)
}
