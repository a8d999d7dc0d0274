// Package version knows which release of spanseal this program holds.
package version

import (
	"cmp"
	"runtime/debug"
	"sync"
)

// String returns the version, or "devel".
func String() string { return cmp.Or(release, fromBuild()) }

// release is set by the linker in make dist.
var release string

var fromBuild = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/spanseal/spanseal" && module.Version != "(devel)" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "devel"
})
