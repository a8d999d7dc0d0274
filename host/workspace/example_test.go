package workspace_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/workspace"
)

// Start a project, pin a plugin in it, and hold each pin against its source.
func Example() {
	dir, err := os.MkdirTemp("", "project")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	if _, err := workspace.Init(dir); err != nil {
		log.Panic(err)
	}
	w, err := workspace.Open(host.Options{ProjectDir: dir, ArtifactsDir: filepath.Join(dir, "artifacts"), CacheDir: filepath.Join(dir, ".cache")})
	if err != nil {
		log.Panic(err)
	}
	defer w.Close()

	ctx := context.Background()
	added, err := w.Add(ctx, workspace.Addition{Source: "web"})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(added.Name, "has yet to be granted", record.Capabilities(added.Ungranted))

	plugins, err := w.Check(ctx)
	if err != nil {
		log.Panic(err)
	}
	for _, plugin := range plugins {
		if plugin.Name == added.Name {
			fmt.Println(plugin.Name, "is", plugin.State)
		}
	}
	// Output:
	// web has yet to be granted [http *]
	// web is current
}
