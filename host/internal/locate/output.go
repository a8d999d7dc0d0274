package locate

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// Format is a kind of file that is written about runs.
type Format struct {
	// Name is as in "a zip file", Example is a file's name, and Magic what such a
	// file begins with.
	Name, Example, Magic string
}

// CheckOutput refuses a path at which writing would damage a sealed run, or
// destroy a file of another format, such as a key.
func (f Format) CheckOutput(path string) error {
	if inRun(filepath.Dir(path)) {
		return hint.Wrap(fmt.Errorf("%s: writing there would damage a sealed run", path), "name a file outside it")
	}
	if info, err := os.Lstat(path); err == nil && (!info.Mode().IsRegular() || !f.emptyOrOwn(path)) {
		return hint.Wrap(fmt.Errorf("%s exists, and is not %s", path, f.Name), "name the file to write, such as %s", f.Example)
	}
	return nil
}

func (f Format) emptyOrOwn(path string) bool {
	head, err := disk.ReadHead(path, int64(len(f.Magic)))
	return err == nil && (len(head) == 0 || string(head) == f.Magic)
}

// inRun reports whether a folder is a sealed run's, or lies in one.
func inRun(dir string) bool {
	dir, _ = filepath.Abs(dir)          // without a working folder, nothing can be written anyway
	dir, _ = filepath.EvalSymlinks(dir) // nor where there is no folder
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		if has(dir, record.MetaFile) && has(dir, record.FingerprintFile) {
			return true
		}
	}
	return false
}
