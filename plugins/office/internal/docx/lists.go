package docx

import (
	"cmp"

	"github.com/spanseal/spanseal/plugins/office/internal/numbering"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// lists numbers the paragraphs of a document. A paragraph names a w:num, which
// overrides some of a w:abstractNum. All that share one of those count together.
type lists struct {
	styles          *styles
	nums, abstracts map[string]xmltree.Node
	resolved        map[string]*list
	counters        map[string]*numbering.Counter
}

type list struct {
	abstract string
	levels   numbering.List
	hidden   [numbering.Depth]bool
	// levelOf gives the levels that are tied to styles.
	levelOf map[string]int
	// restarts are the levels that start anew when the list first uses them.
	restarts [numbering.Depth]bool
}

func readLists(root xmltree.Node, styles *styles) *lists {
	l := &lists{styles, map[string]xmltree.Node{}, map[string]xmltree.Node{}, map[string]*list{}, map[string]*numbering.Counter{}}
	for abstract := range root.All("abstractNum") {
		l.abstracts[abstract.Attr("abstractNumId")] = abstract
	}
	for num := range root.All("num") {
		l.nums[num.Attr("numId")] = num
	}
	return l
}

// item is a paragraph's place in a list.
type item struct {
	list, label   string
	level, indent int
	resumes       bool
}

// next counts a paragraph. Unless it is in a list, the item's list is empty.
func (l *lists) next(format paragraphFormat) item {
	if format.list == "" || format.list == "0" || !l.nums[format.list].Exists() {
		return item{}
	}
	list := l.resolve(format.list)
	level := format.level
	if level < 0 {
		level = list.levelOf[format.listStyle]
	}
	level = min(level, numbering.Depth-1)
	counter := l.counters[list.abstract]
	resumes := counter.Resumes(&list.levels, level) && !list.restarts[level]
	if list.restarts[level] {
		counter.Restart(level, list.levels[level].Start)
		list.restarts[level] = false
	}
	label := counter.Next(&list.levels, level)
	if list.hidden[level] {
		label = ""
	}
	return item{"list " + list.abstract, label, level, list.levels[level].Indent, resumes}
}

func (l *lists) resolve(id string) *list {
	if resolved := l.resolved[id]; resolved != nil {
		return resolved
	}
	num := l.nums[id]
	resolved := &list{abstract: num.Child("abstractNumId").Val(), levelOf: map[string]int{}}
	if style := l.abstracts[resolved.abstract].Child("numStyleLink"); style.Exists() {
		linked := l.styles.byID[style.Val()].Child("pPr", "numPr", "numId").Val()
		resolved.abstract = cmp.Or(l.nums[linked].Child("abstractNumId").Val(), resolved.abstract)
	}
	for level := range l.abstracts[resolved.abstract].All("lvl") {
		resolved.define(level.Int("ilvl", 0), level)
	}
	for override := range num.All("lvlOverride") {
		level := override.Int("ilvl", 0)
		resolved.define(level, override.Child("lvl"))
		if start := override.Child("startOverride"); start.Exists() && isLevel(level) {
			resolved.levels[level].Start, resolved.restarts[level] = start.Int("val", 0), true
		}
	}
	if l.counters[resolved.abstract] == nil {
		l.counters[resolved.abstract] = &numbering.Counter{}
	}
	l.resolved[id] = resolved
	return resolved
}

func isLevel(level int) bool { return 0 <= level && level < numbering.Depth }

func (l *list) define(level int, element xmltree.Node) {
	if !element.Exists() || !isLevel(level) {
		return
	}
	var label runFormat
	var paragraph paragraphFormat
	label.apply(element.Child("rPr"))
	paragraph.apply(element.Child("pPr"))
	defined := numbering.Level{
		Pattern: element.Child("lvlText").Val(),
		Format:  element.Child("numFmt").Val(),
		Start:   element.Child("start").Int("val", l.levels[level].Start),
		Legal:   element.Child("isLgl").On(),
		// w:lvlRestart is the deepest level that restarts this one, counted from 1.
		Outlasts: level - element.Child("lvlRestart").Int("val", level),
		Indent:   paragraph.indent,
	}
	if defined.Format == "bullet" {
		defined.Pattern = label.font.Decode(defined.Pattern)
	}
	l.levels[level], l.hidden[level] = defined, label.hidden
	if style := element.Child("pStyle"); style.Exists() {
		l.levelOf[style.Val()] = level
	}
}
