//go:build unix

package project

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// checkOwner refuses a project file that another user left in a folder above,
// such as /tmp, from where it could grant its plugins the network.
func checkOwner(path string, info fs.FileInfo) error {
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || stat.Uid == 0 || int(stat.Uid) == os.Geteuid() {
		return nil
	}
	return hint.Wrap(fmt.Errorf("%s belongs to another user", path),
		"to use it, work in its own folder; to ignore it, create an empty %s here", FileName)
}
