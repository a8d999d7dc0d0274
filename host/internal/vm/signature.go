package vm

import (
	"github.com/tetratelabs/wazero/api"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// spell writes a signature as package wasi does, such as "iI:i", with ? for other types.
func spell(signature wasm.Signature) string {
	var letters []byte
	for _, types := range [][]wasm.ValueType{signature.Params, signature.Results} {
		for _, t := range types {
			switch t {
			case wasm.I32:
				letters = append(letters, 'i')
			case wasm.I64:
				letters = append(letters, 'I')
			default:
				letters = append(letters, '?')
			}
		}
		letters = append(letters, ':')
	}
	return string(letters[:len(letters)-1])
}

// parse is the inverse of spell.
func parse(letters string) (signature wasm.Signature) {
	list := &signature.Params
	for _, letter := range letters {
		switch letter {
		case ':':
			list = &signature.Results
		case 'i':
			*list = append(*list, wasm.I32)
		case 'I':
			*list = append(*list, wasm.I64)
		}
	}
	return signature
}

func valueTypes(types []wasm.ValueType) []api.ValueType {
	converted := make([]api.ValueType, len(types))
	for i, t := range types {
		converted[i] = api.ValueType(t)
	}
	return converted
}
