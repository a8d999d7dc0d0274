package oci

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/opencontainers/image-spec/specs-go"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// Artifact is a module as a registry keeps it. The same module always makes the same one.
type Artifact struct {
	Module []byte
	// Description is zero if the module has none.
	Description abi.Description
}

// Push publishes the artifact, and returns the references that name it by tag and by
// digest. The tag defaults to the plugin's version. Unless forced, Push refuses any
// other tag, and never moves one.
func (a Artifact) Push(ctx context.Context, reference string, force bool) (tagged, exact string, err error) {
	version := asTag(a.Description.Version)
	err = with(ctx, "pushing", reference, func(ctx context.Context, repository *remote.Repository) (err error) {
		name := repository.Reference
		name.Reference = cmp.Or(name.Reference, version, "latest")
		var published v1.Descriptor
		if !force {
			if version != "" && name.Reference != version && name.Reference != "v"+version {
				return hint.Wrap(fmt.Errorf("the plugin's version is %s, and the tag is not", a.Description.Version),
					"leave the tag out, or use ForcePush for one that is meant to move, such as latest")
			}
			if published, err = a.alreadyAt(ctx, repository, name.Reference); err != nil {
				return err
			}
		}
		if published.Digest == "" {
			if published, err = a.upload(ctx, repository, name.Reference); err != nil {
				return err
			}
		}
		tagged = name.String()
		name.Reference = published.Digest.String()
		exact = name.String()
		return nil
	})
	return tagged, exact, err
}

// asTag puts an underscore for what a tag cannot hold, such as the plus in 1.0.0+eu.
func asTag(version string) string {
	return regexp.MustCompile(`[^\w.-]`).ReplaceAllString(version, "_")
}

// alreadyAt returns the manifest by which a tag names this module, or zero if the tag
// is free. A tag that names anything else is an error.
func (a Artifact) alreadyAt(ctx context.Context, repository *remote.Repository, tag string) (v1.Descriptor, error) {
	descriptor, named, err := readManifest(ctx, repository, tag)
	if errors.Is(err, errdef.ErrNotFound) {
		return v1.Descriptor{}, nil
	} else if err != nil {
		return descriptor, err
	}
	module, err := named.module(ctx, repository)
	if err != nil {
		err = errors.New("the tag is taken: " + err.Error()) // without the advice for a pull
	} else if module != record.Sum(a.Module) {
		err = fmt.Errorf("the tag %s already names another module, whose SHA-256 is %s", tag, module)
	}
	return descriptor, hint.Wrap(err, "give the plugin a new version, or use ForcePush to replace what others may have pinned")
}

// upload returns the manifest that it has tagged.
func (a Artifact) upload(ctx context.Context, repository *remote.Repository, tag string) (descriptor v1.Descriptor, err error) {
	layer := content.NewDescriptorFromBytes(layerType, a.Module)
	// oras pull writes only the layers that have a file's name.
	layer.Annotations = map[string]string{v1.AnnotationTitle: cmp.Or(a.Description.Name, "plugin") + ".wasm"}
	// Other clients require a time of creation; a real one would change the digest.
	config, err := record.Marshal(map[string]any{
		"created": time.Unix(0, 0).UTC(), "architecture": "wasm", "os": "wasip1", "layerDigests": []string{layer.Digest.String()},
	})
	if err != nil {
		return descriptor, err
	}
	manifest := v1.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: v1.MediaTypeImageManifest,
		Config: content.NewDescriptorFromBytes(configType, config), Layers: []v1.Descriptor{layer},
		Annotations: annotations(a.Description),
	}
	text, err := record.Marshal(manifest)
	if err != nil {
		return descriptor, err
	}
	if err := repository.Push(ctx, layer, bytes.NewReader(a.Module)); err != nil {
		return descriptor, err
	}
	if err := repository.Push(ctx, manifest.Config, bytes.NewReader(config)); err != nil {
		return descriptor, err
	}
	descriptor = content.NewDescriptorFromBytes(manifest.MediaType, text)
	return descriptor, repository.PushReference(ctx, descriptor, bytes.NewReader(text), tag)
}

// annotations are what a registry's own pages show of an artifact.
func annotations(d abi.Description) map[string]string {
	known := map[string]string{}
	for key, value := range map[string]string{
		v1.AnnotationTitle: d.Name, v1.AnnotationVersion: d.Version, v1.AnnotationLicenses: d.License, v1.AnnotationDescription: d.Summary,
	} {
		if value != "" {
			known[key] = value
		}
	}
	return known
}
