package object

import (
	"sort"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/plugins/internal/numeral"
)

// Pages returns how many pages the file has.
func (f *File) Pages() int {
	if f.leaves != nil {
		return len(f.leaves)
	}
	return pagesUnder(f.Root().Get("Pages"))
}

func pagesUnder(node Value) int {
	if node.entries()["Kids"] == nil {
		return 1
	}
	return node.Get("Count").Int()
}

// checkCount lists the pages one by one if the counts in their tree, which
// otherwise lead straight to any page, disagree at its root.
func (f *File) checkCount() {
	root := f.Root().Get("Pages")
	kids, count := root.Get("Kids"), root.Get("Count").Int()
	sum := kids.Len()
	if sum != count {
		sum = 0
		for _, kid := range kids.List() {
			sum += pagesUnder(kid)
		}
	}
	if sum != count || count <= 0 || f.found != nil {
		f.leaves = []Value{}
		f.listPages(root, map[int]bool{}, 0)
	}
}

func (f *File) listPages(node Value, seen map[int]bool, depth int) {
	if seen[node.ID] || depth > maxDepth || depth == 0 && !node.Exists() {
		return
	}
	seen[node.ID] = node.ID != 0
	if node.entries()["Kids"] == nil {
		f.leaves = append(f.leaves, node)
	}
	for _, kid := range node.Get("Kids").List() {
		f.listPages(kid, seen, depth+1)
	}
}

// Page returns a page by its number, from one. It does not exist if it is lost.
func (f *File) Page(number int) Value {
	if f.leaves != nil {
		return f.leaves[number-1]
	}
	node, skip := f.Root().Get("Pages"), number-1
	for range maxDepth {
		kids := node.Get("Kids")
		if !kids.Exists() {
			return node
		}
		// With as many kids as pages, the others need not be loaded.
		if kids.Len() == node.Get("Count").Int() && pagesUnder(kids.At(skip)) == 1 {
			node, skip = kids.At(skip), 0
			continue
		}
		i := 0
		for ; i < kids.Len() && skip >= pagesUnder(kids.At(i)); i++ {
			skip -= pagesUnder(kids.At(i))
		}
		node = kids.At(i)
	}
	return Value{}
}

// Label returns the number that a page bears, such as "iv", or "" if that is
// its place in the file.
func (f *File) Label(number int) string {
	node := f.Root().Get("PageLabels")
	for range maxDepth {
		kids := node.Get("Kids")
		if !kids.Exists() {
			break
		}
		node = kids.At(lastUpTo(kids.Len(), number-1, func(i int) Value { return kids.At(i).Get("Limits").At(0) }))
	}
	pairs := node.Get("Nums")
	i := lastUpTo(pairs.Len()/2, number-1, func(i int) Value { return pairs.At(2 * i) })
	rule := pairs.At(2*i + 1)
	value := max(rule.Get("St").Int(), 1) + number - 1 - pairs.At(2*i).Int()
	label := strings.TrimSpace(rule.Get("P").Text() + pageNumeral(value, rule.Get("S").Name()))
	const longest = 64
	if label == strconv.Itoa(number) || len(label) > longest {
		return ""
	}
	return label
}

// lastUpTo bisects n rising keys for the last that does not pass the limit, or -1.
func lastUpTo(n, limit int, key func(int) Value) int {
	return sort.Search(n, func(i int) bool { return key(i).Int() > limit }) - 1
}

func pageNumeral(value int, style string) string {
	switch {
	case style == "":
		return ""
	case style == "D" || value < 1 || value > numeral.Max:
		return strconv.Itoa(value)
	case style == "r" || style == "a":
		return strings.ToLower(pageNumeral(value, strings.ToUpper(style)))
	case style == "A":
		return numeral.Repeated(value, numeral.Latin)
	}
	return numeral.Roman(value)
}

// Attachments returns the descriptions of the files that are attached to the
// document as a whole.
func (f *File) Attachments() (files []Value) {
	seen := map[int]bool{}
	for nodes := []Value{f.Root().Get("Names").Get("EmbeddedFiles")}; len(nodes) > 0; nodes = nodes[1:] {
		node := nodes[0]
		if seen[node.ID] {
			continue
		}
		seen[node.ID] = node.ID != 0
		nodes = append(nodes, node.Get("Kids").List()...)
		for pairs, i := node.Get("Names"), 1; i < pairs.Len(); i += 2 {
			files = append(files, pairs.At(i))
		}
	}
	return files
}
