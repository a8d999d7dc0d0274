package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// Go builds plugins written in Go. Its output depends on the source, the Go
// version and the tags, and not on the folder, machine or environment.
type Go struct {
	// Version, such as "go1.26.8", is fetched if it is not the one installed.
	// Empty means the installed one.
	Version string
	Tags    []string
}

// Build compiles the main package in dir, and returns its module.
func (g Go) Build(ctx context.Context, dir string) ([]byte, error) {
	environment, err := g.environment(ctx)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, "plugin.wasm")
	_, err = shell{dir, environment}.run(ctx, "go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -buildid=", "-tags="+strings.Join(g.Tags, ","), "-o", output, ".")
	if err != nil {
		if err = fmt.Errorf("building %s: %w", dir, err); says(err, "codec_gen.go:", "missing method ReadJSON", "missing method WriteJSON") {
			err = hint.Wrap(err, "the codecs do not match the structs; name each handler's structs in the //go:generate line, and run go generate in %s", dir)
		}
		return nil, err
	}
	return os.ReadFile(output)
}

// fetchSettings say where Go finds and keeps things. They are the only ones of
// the user's that a build needs, and none changes its output.
var fetchSettings = []string{
	"GOAUTH", "GOCACHE", "GOINSECURE", "GOMODCACHE", "GONOPROXY", "GONOSUMDB",
	"GOPATH", "GOPRIVATE", "GOPROXY", "GOSUMDB", "GOTMPDIR", "GOVCS",
}

func (g Go) environment(ctx context.Context) ([]string, error) {
	environment := environmentWithout(func(name string) bool {
		return (strings.HasPrefix(name, "GO") || strings.HasPrefix(name, "CGO_")) &&
			name != "GOENV" && !slices.Contains(fetchSettings, name)
	})
	environment = append(environment, "GOTOOLCHAIN=local", "GOWORK=off")

	// Go's own settings file is shut out below, so ask what it would have said.
	answer, err := shell{environment: environment}.run(ctx, "go", append([]string{"env", "-json"}, fetchSettings...)...)
	if err != nil {
		return nil, hint.Wrap(err, "install Go from https://go.dev/dl and put it on your PATH")
	}
	var settings map[string]string
	if err := json.Unmarshal([]byte(answer), &settings); err != nil {
		return nil, fmt.Errorf("reading what go env printed: %w", err)
	}
	for name, value := range settings {
		environment = append(environment, name+"="+value)
	}
	if g.Version != "" {
		environment = append(environment, "GOTOOLCHAIN="+g.Version)
	}
	return append(environment, "GOENV=off", "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0"), nil
}
