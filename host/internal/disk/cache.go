package disk

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// FindCache returns the cache's folder: dir, or else $SPANSEAL_CACHE, or else
// spanseal in the user's cache. It never falls back on a temporary or an
// artifacts folder: the cache holds machine code, and others may write to those.
func FindCache(dir string) (string, error) {
	dir = cmp.Or(dir, os.Getenv("SPANSEAL_CACHE"))
	if dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "spanseal"), hint.Wrap(err, "set SPANSEAL_CACHE to a private folder for indexes and compiled code")
}

// UserData returns spanseal in the user's data folder, or "" if there is none.
func UserData() string {
	if dir := dataHome(); dir != "" {
		return filepath.Join(dir, "spanseal")
	}
	return ""
}

func dataHome() string {
	if runtime.GOOS == "windows" {
		return os.Getenv("LocalAppData")
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir
	}
	home, err := os.UserHomeDir()
	switch {
	case err != nil:
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support")
	}
	return filepath.Join(home, ".local", "share")
}
