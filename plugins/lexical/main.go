// Command lexical is the default plugin: a BM25 retriever, a reasoner that
// quotes the answer, and a check that claims are grounded in their quotes.
package main

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/cite"
	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
	"github.com/spanseal/spanseal/plugins/lexical/internal/index"
	"github.com/spanseal/spanseal/plugins/lexical/internal/search"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

//go:wasmexport index
func indexShard() int32 {
	return guest.Index(func(in abi.IndexInput) (abi.IndexOutput, error) {
		var outlines []byte
		if in.Outline != nil {
			outlines = guest.Blob(*in.Outline).Bytes()
		}
		built, err := index.Build(guest.Blob(in.Shard).Bytes(), outlines, in.Chunking)
		if err != nil {
			return abi.IndexOutput{}, err
		}
		blob := guest.NewBlob()
		blob.Append(built)
		return abi.IndexOutput{Index: int(blob)}, nil
	})
}

//go:wasmexport search
func searchCorpus() int32 {
	return guest.Search(func(in abi.SearchInput) (abi.SearchOutput, error) {
		return search.Run(in, func(number int) search.Blob { return guest.Blob(number) })
	})
}

//go:wasmexport reason
func reason() int32 {
	return guest.Reason(func(in abi.ReasonInput) (abi.ReasonOutput, error) {
		return answer.Fitted.Reason(in), nil
	})
}

//go:wasmexport cite
func citeAnswer() int32 { return guest.Reason(cite.Reason) }

//go:wasmexport ground
func ground() int32 {
	return guest.Check(func(in abi.CheckInput) (abi.CheckOutput, error) { return grounding.Check(in), nil })
}

func main() {}
