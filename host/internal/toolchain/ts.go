package toolchain

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// tsBuilder is the kit's own build, which bundles, checks types and links the engine.
var tsBuilder = filepath.Join(KitFolder, "build", "main.mjs")

// tsCompiler builds plugins in TypeScript or JavaScript. Its output depends on
// the sources and package-lock.json, and not on the version of Node.js.
type tsCompiler Options

// hasTSKit tells the kit's plugins from other projects of npm, whose modules are only packed.
func hasTSKit(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, tsBuilder))
	return err == nil
}

// Build installs what the lock file in dir lists, if need be, and returns the module.
func (c tsCompiler) Build(ctx context.Context, dir string) ([]byte, error) {
	if _, err := exec.LookPath("node"); err != nil {
		return nil, hint.Wrap(fmt.Errorf("looking for Node.js: %w", err), "install version 20 or later from https://nodejs.org")
	}
	if !installed(dir) {
		// No package runs a script, since none needs to for a bundle.
		if _, err := (shell{dir, os.Environ()}).run(ctx, "npm", "ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--include=dev", "--include=optional"); err != nil {
			return nil, hint.Wrap(fmt.Errorf("installing the packages of %s: %w", dir, err), "if package.json has changed, run npm install in %s", dir)
		}
	}
	scratch, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, "plugin.wasm")
	args := []string{tsBuilder, output}
	if c.Portable {
		args = append(args, "--portable")
	}
	environment := environmentWithout(func(name string) bool {
		return strings.HasPrefix(name, "NODE_") || strings.HasPrefix(name, "ESBUILD_")
	})
	if _, err := (shell{dir, environment}).run(ctx, "node", args...); err != nil {
		return nil, fmt.Errorf("building %s: %w", dir, err)
	}
	return os.ReadFile(output)
}

// lockedPackage is an entry of package-lock.json, or of npm's record of what it installed.
type lockedPackage struct {
	Version   string `json:"version"`
	Integrity string `json:"integrity"`
	Optional  bool   `json:"optional"`
}

// installed reports whether node_modules has what the lock file lists, and no more.
func installed(dir string) bool {
	wanted := lockedPackages(filepath.Join(dir, "package-lock.json"))
	present := lockedPackages(filepath.Join(dir, "node_modules", ".package-lock.json"))
	delete(wanted, "") // the plugin itself
	for path, entry := range wanted {
		if _, found := present[path]; !found && !entry.Optional {
			return false
		}
	}
	for path, entry := range present {
		if locked, found := wanted[path]; !found || locked != entry {
			return false
		}
	}
	return len(present) > 0
}

// lockedPackages returns none for a file that cannot be read, which npm then explains.
func lockedPackages(path string) map[string]lockedPackage {
	var lock struct {
		Packages map[string]lockedPackage `json:"packages"`
	}
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &lock) != nil {
		return nil
	}
	return lock.Packages
}
