// Package builds embeds the first-party plugins, as make plugins built them.
package builds

import (
	"embed"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const extension = ".wasm.zst"

//go:embed *.wasm.zst
var files embed.FS

// modules maps a name to a func() []byte that decompresses its module once.
var modules sync.Map

// Names returns the names of the plugins, sorted.
func Names() []string {
	entries, _ := files.ReadDir(".") // the root of an embed.FS always exists
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), extension)
	}
	return names
}

// Module returns a plugin's module, with its description, and whether there is
// one of that name. Every caller gets the same bytes and must not change them.
func Module(name string) ([]byte, bool) {
	module, ok := modules.Load(name)
	if !ok {
		compressed, err := files.ReadFile(name + extension)
		if err != nil {
			return nil, false
		}
		module, _ = modules.LoadOrStore(name, sync.OnceValue(func() []byte { return decompress(compressed) }))
	}
	return module.(func() []byte)(), true
}

func decompress(compressed []byte) []byte {
	module, err := zstd.DecodeTo(nil, compressed)
	if err != nil {
		panic("an embedded plugin is damaged: " + err.Error())
	}
	return module
}
