package odf

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/numbering"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// lists holds the lists so far, which later ones may continue.
type lists struct {
	levels        map[xmltree.Node]*numbering.List
	byID, byStyle map[string]*numbering.Counter
	outline       numbering.Counter
}

// listPlace is where in a list a paragraph stands.
type listPlace struct {
	// name tells the outermost list from others, and style is the innermost one's.
	name, style string
	counter     *numbering.Counter // nil outside a list
	level       int
	// first is the item, if the paragraph is its first, and so has its number.
	first xmltree.Node
}

// counter returns that of an outermost list.
func (l *lists) counter(list xmltree.Node) *numbering.Counter {
	if l.byID == nil {
		l.byID, l.byStyle = map[string]*numbering.Counter{}, map[string]*numbering.Counter{}
	}
	style := list.Attr("style-name")
	counter := l.byID[cmp.Or(list.Attr("continue-list"), list.Attr("list-id"))]
	if counter == nil && list.Is("continue-numbering") {
		counter = l.byStyle[style]
	}
	counter = cmp.Or(counter, &numbering.Counter{})
	if id := cmp.Or(list.Attr("list-id"), list.Attr("id")); id != "" {
		l.byID[id] = counter
	}
	l.byStyle[style] = counter
	return counter
}

var formats = map[string]string{
	"": "none", "a": "lowerColumn", "A": "upperColumn", "i": "lowerRoman", "I": "upperRoman",
	"01, 02, 03, ...": "decimalZero", "1st, 2nd, 3rd, ...": "ordinal", "①, ②, ③, ...": "decimalEnclosedCircle",
	"One, Two, Three, ...": "cardinalText", "First, Second, Third, ...": "ordinalText", "一, 二, 三, ...": "chineseCounting",
	"а, б, .., аа, бб, ... (ru)": "russianLower", "А, Б, .., Аа, Бб, ... (ru)": "russianUpper",
}

// define reads a list style, or the style of the outline.
func (r *reader) define(style xmltree.Node) *numbering.List {
	if defined := r.lists.levels[style]; defined != nil {
		return defined
	}
	list := &numbering.List{}
	for element := range style.Children() {
		if level := element.Int("level", 0) - 1; 0 <= level && level < numbering.Depth {
			list[level] = r.defineLevel(element, level)
		}
	}
	if r.lists.levels == nil {
		r.lists.levels = map[xmltree.Node]*numbering.List{}
	}
	r.lists.levels[style] = list
	return list
}

func (r *reader) defineLevel(element xmltree.Node, level int) numbering.Level {
	properties := element.Child("list-level-properties")
	indent := points(properties.First().Attr("margin-left")) + points(properties.Attr("space-before")) + points(properties.Attr("min-label-width"))
	defined := numbering.Level{Start: element.Int("start-value", 1), Indent: int(indent), Legal: element.Is("is-legal")}
	if element.Name() == "list-level-style-bullet" || element.Name() == "list-level-style-image" {
		font := style{}
		r.styles.take(font, element.Child("text-properties"))
		defined.Format, defined.Pattern = "bullet", font.apply(layout.Look{}).Font.Decode(element.Attr("bullet-char"))
		return defined
	}
	defined.Format = formats[element.Attr("num-format")]
	if element.Is("num-letter-sync") {
		defined.Format = strings.Replace(defined.Format, "Column", "Letter", 1)
	}
	defined.Pattern = pattern(element, level)
	return defined
}

func pattern(element xmltree.Node, level int) string {
	// LibreOffice adds the whole pattern, with %1% for the first level.
	if whole := element.Attr("num-list-format"); whole != "" {
		for shown := range level + 1 {
			number := "%" + strconv.Itoa(shown+1)
			whole = strings.Replace(whole, number+"%", number, 1)
		}
		return whole
	}
	var numbers []string
	for shown := max(0, level+1-element.Int("display-levels", 1)); shown <= level && element.Attr("num-format") != ""; shown++ {
		numbers = append(numbers, "%"+strconv.Itoa(shown+1))
	}
	return element.Attr("num-prefix") + strings.Join(numbers, ".") + element.Attr("num-suffix")
}

// count counts an item or a heading, and returns its label.
func count(counter *numbering.Counter, list *numbering.List, level int, element xmltree.Node) string {
	if start := element.Int("start-value", -1); start >= 0 {
		counter.Restart(level, start)
	}
	return counter.Next(list, level)
}

func (s *story) list(list xmltree.Node, outer listPlace) {
	place := listPlace{name: outer.name, style: cmp.Or(list.Attr("style-name"), outer.style), counter: outer.counter, level: min(outer.level+1, numbering.Depth-1)}
	if outer.counter == nil {
		place.counter, place.level = s.lists.counter(list), min(max(list.Int("level", 1), 1), numbering.Depth)-1
		if !s.onSlides {
			place.name = place.style
		}
	}
	if list.Name() == "numbered-paragraph" {
		s.item(list, place)
		return
	}
	for item := range list.Children() {
		s.item(item, place)
	}
}

func (s *story) item(item xmltree.Node, place listPlace) {
	if item.Name() != "list-header" {
		place.first = item
	}
	place.style = cmp.Or(item.Attr("style-override"), place.style)
	for child := range item.Children() {
		switch child.Name() {
		case "p", "h":
			s.paragraph(child, place)
			place.first = xmltree.Node{}
		case "list":
			s.list(child, place)
		}
	}
}
