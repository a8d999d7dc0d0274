package layout

import "slices"

// nesting holds the open items, outermost first. Authors nest lists in two
// ways: by levels of one list, and by starting another that is indented further.
type nesting struct {
	open []Block
	// introduces says that the latest block is an item that ends with a colon.
	introduces bool
}

// item returns the depth of an item, and opens it.
func (n *nesting) item(item Block) int {
	const maxDepth = 32
	depth := min(len(n.open), maxDepth)
	for depth > 0 && !n.introduces && n.open[depth-1].List != item.List && n.open[depth-1].Indent >= item.Indent {
		depth--
	}
	if sibling := n.sibling(item); sibling >= 0 {
		depth = sibling
	}
	n.open, n.introduces = append(n.open[:depth], item), endsWithAny(item.Text, ":")
	return len(n.open)
}

// sibling finds the open item that one at the block's place would follow, or returns -1.
func (n *nesting) sibling(block Block) int {
	return slices.IndexFunc(n.open, func(open Block) bool { return open.List == block.List && open.Level >= block.Level })
}

// other returns how many items another block continues, and closes the rest.
func (n *nesting) other(block Block) int {
	depth := len(n.open)
	for depth > 0 && !n.introduces && (block.Indent <= 0 || n.open[depth-1].Indent > block.Indent) {
		depth--
	}
	if block.Resumes {
		depth = max(depth, n.sibling(block)+1)
	}
	n.open, n.introduces = n.open[:depth], false
	return depth
}
