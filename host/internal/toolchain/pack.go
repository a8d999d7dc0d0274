package toolchain

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/host/internal/yamljson"
)

// DescriptionFile is the file in a plugin's folder that holds its [abi.Description].
const DescriptionFile = "plugin.json"

// Pack returns module with description as its only one. White space is taken
// out, so that a checkout's line endings do not change the digest.
func Pack(module, description []byte) ([]byte, error) {
	compact, err := yamljson.ToJSON(DescriptionFile, description)
	if err != nil {
		return nil, err
	}
	if _, err := contract.Parse(compact); err != nil {
		return nil, err
	}
	return wasm.WithCustomSection(module, abi.DescriptionSection, compact)
}
