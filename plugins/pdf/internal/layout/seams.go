package layout

import "github.com/spanseal/spanseal/abi"

// seam is a place before a block, where the text of one range of pages may end
// and that of the next begin. It is not simply the top of a page: a list must
// stay with its lead-in and a row with its head, so a range goes on to the first
// seam after its last page, and the next range starts there.
type seam struct{ page, block int }

// stride bounds how far a range reads on: the top of every so many pages is a
// seam whatever it parts, and no paragraph runs through such a page.
const stride = 16

func (s seam) before(other seam) bool {
	return s.page < other.page || s.page == other.page && s.block < other.block
}

// seamFrom returns the first seam from the top of a page on.
func (d *document) seamFrom(number int) seam {
	for ; number > 1 && number%stride != 0 && len(d.blocks(number)) > 0; number++ {
		var last *block
		for i, b := range d.blocks(number) {
			afterProse := last != nil && last.kind == abi.Paragraph && endsSentence(last.last().text)
			if b.kind == abi.Heading || b.kind == abi.Paragraph && afterProse && b.last().start < last.last().start+b.last().size {
				return seam{number, i}
			}
			if !b.standsApart() {
				last = b
			}
		}
	}
	return seam{page: number}
}
