// Package builds embeds the first-party plugins, as make plugins built them.
package builds

import (
	"bytes"
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

//go:embed *.wasm.zst *.interface
var files embed.FS

// Build is one plugin. Every caller gets the same bytes and must not change them.
type Build struct {
	// Digest is the SHA-256 of the module in hex.
	Digest string
	// Interface is the module as far as its exports, with its description.
	Interface []byte
	// Module returns all of it, which it unpacks the first time.
	Module func() []byte
}

var all = sync.OnceValue(func() map[string]*Build {
	builds := map[string]*Build{}
	entries, _ := files.ReadDir(".") // the root of an embed.FS always exists
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".interface"); ok {
			digest, head, _ := bytes.Cut(must(files.ReadFile(entry.Name())), []byte("\n"))
			builds[name] = &Build{string(digest), head, sync.OnceValue(func() []byte {
				return must(zstd.DecodeTo(nil, must(files.ReadFile(name+".wasm.zst"))))
			})}
		}
	}
	return builds
})

func must(data []byte, err error) []byte {
	if err != nil {
		panic("an embedded plugin is damaged: " + err.Error())
	}
	return data
}

// Names returns the names of the plugins, sorted.
func Names() []string { return slices.Sorted(maps.Keys(all())) }

// Named returns the build of a plugin, or nil if there is none of that name.
func Named(name string) *Build { return all()[name] }

// WithDigest returns the build whose module has a digest, or nil.
func WithDigest(digest string) *Build {
	for _, build := range all() {
		if build.Digest == digest {
			return build
		}
	}
	return nil
}

// Module returns a plugin's module, and whether there is one of that name.
func Module(name string) ([]byte, bool) {
	if build := Named(name); build != nil {
		return build.Module(), true
	}
	return nil, false
}
