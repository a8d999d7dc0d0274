package host

import (
	"cmp"
	"runtime/debug"
	"sync"
)

// Version returns the version of spanseal in this program.
func Version() string { return cmp.Or(release, version()) }

// release is set by the linker in make dist.
var release string

var version = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/spanseal/spanseal" && module.Version != "(devel)" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "devel"
})
