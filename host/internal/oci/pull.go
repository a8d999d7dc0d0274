package oci

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/spanseal/spanseal/host/internal/fetch"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

const (
	maxManifest = 4 << 20
	// maxListed is how many of an index's manifests are searched for the module.
	maxListed = 16
)

// Pull returns the module at a reference. Given the module's digest, it asks
// the repository for those bytes, and the reference's tag plays no part.
func Pull(ctx context.Context, reference string, pinned record.Digest) (module []byte, err error) {
	err = with(ctx, "pulling", reference, func(ctx context.Context, repository *remote.Repository) error {
		if pinned == "" {
			_, named, err := readManifest(ctx, repository, repository.Reference.ReferenceOrDefault())
			if err != nil {
				return err
			}
			if pinned, err = named.module(ctx, repository); err != nil {
				return err
			}
		}
		_, body, err := repository.Blobs().FetchReference(ctx, "sha256:"+string(pinned))
		if err != nil {
			return err
		}
		defer body.Close()
		module, err = fetch.Read(body, pinned)
		return err
	})
	return module, err
}

// manifest is that of an artifact, which has layers, or an index, which lists artifacts.
type manifest struct {
	Layers    []v1.Descriptor `json:"layers"`
	Manifests []v1.Descriptor `json:"manifests"`
}

// readManifest takes a tag or a digest.
func readManifest(ctx context.Context, repository *remote.Repository, reference string) (descriptor v1.Descriptor, m manifest, err error) {
	var body io.ReadCloser
	if descriptor, body, err = repository.FetchReference(ctx, reference); err != nil {
		return descriptor, m, err
	}
	defer body.Close()
	if descriptor.Size > maxManifest {
		return descriptor, m, fmt.Errorf("its manifest is over the limit of %d bytes", maxManifest)
	}
	text, err := content.ReadAll(body, descriptor)
	if err != nil {
		return descriptor, m, err
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return descriptor, m, fmt.Errorf("its manifest is malformed: %w", err)
	}
	return descriptor, m, nil
}

// module returns the digest of the one module in a manifest, or in those that it lists.
func (m manifest) module(ctx context.Context, repository *remote.Repository) (record.Digest, error) {
	listed := slices.DeleteFunc(m.Manifests, forOtherPlatform)
	if len(listed) > maxListed {
		return "", fmt.Errorf("its index lists more than %d artifacts", maxListed)
	}
	layers := m.Layers
	for _, entry := range listed {
		_, artifact, err := readManifest(ctx, repository, "@"+entry.Digest.String())
		if err != nil {
			return "", err
		}
		layers = append(layers, artifact.Layers...)
	}
	modules := map[record.Digest]bool{}
	for _, layer := range layers {
		switch {
		case !isModule(layer):
		case layer.Digest.Validate() != nil || layer.Digest.Algorithm() != "sha256":
			return "", fmt.Errorf("its module's digest %.80q is not a SHA-256", layer.Digest)
		case layer.Size > fetch.MaxBytes:
			return "", fmt.Errorf("its module is over the limit of %d bytes", fetch.MaxBytes)
		default:
			modules[record.Digest(layer.Digest.Encoded())] = true
		}
	}
	if len(modules) != 1 {
		return "", hint.Wrap(fmt.Errorf("it holds %d modules, and a plugin has one", len(modules)),
			"name an artifact with one .wasm file or layer of type %s, as `spanseal plugin push` and `oras push` make", layerType)
	}
	return slices.Collect(maps.Keys(modules))[0], nil
}

// forOtherPlatform is true of native images, of components, and of attestations,
// whose platform is "unknown".
func forOtherPlatform(entry v1.Descriptor) bool {
	return entry.Platform != nil && (entry.Platform.Architecture != "wasm" || entry.Platform.OS == "wasip2")
}

// isModule goes by the name too, since oras calls a file of any kind a tar archive.
func isModule(layer v1.Descriptor) bool {
	return layer.MediaType == layerType || layer.MediaType == olderLayerType || strings.HasSuffix(layer.Annotations[v1.AnnotationTitle], ".wasm")
}
