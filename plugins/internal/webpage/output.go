package webpage

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

// Output hands the host all that was read.
func (r *Reader) Output(parts []abi.Part) abi.ExtractOutput {
	text, blocks, _ := r.Text.Finish()
	out := abi.ExtractOutput{Text: int(guest.BlobOf(text)), Outline: int(guest.BlobOf(blocks)), Pages: 1, Title: r.Title, Parts: parts}
	if len(text) == 0 && r.HasPictures {
		out.Unread = []int{1}
	}
	return out
}
