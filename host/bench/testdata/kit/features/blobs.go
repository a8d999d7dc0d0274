//go:build !portable

package main

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

//go:wasmexport index
func index() int32 {
	return guest.Index(func(in abi.IndexInput) (abi.IndexOutput, error) {
		shard, index := guest.Blob(in.Shard), guest.NewBlob()
		index.Append(shard.Bytes())
		index.Store(shard.Range(0, 2), shard.Size()-1)
		return abi.IndexOutput{Index: int(index)}, nil
	})
}
