// Package oci pushes modules to OCI registries and pulls them, as Wasm
// artifacts of one layer, with the credentials that Docker keeps.
package oci

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/opencontainers/image-spec/specs-go"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/fetch"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

const (
	configType     = "application/vnd.wasm.config.v0+json"
	layerType      = "application/wasm"
	olderLayerType = "application/vnd.wasm.content.layer.v1+wasm"

	maxManifest = 4 << 20
)

// Pull returns the module at a reference. Given the module's digest, it asks
// the repository for those bytes, and the reference's tag plays no part.
func Pull(ctx context.Context, reference string, pinned record.Digest) (module []byte, err error) {
	err = with(ctx, "pulling", reference, func(ctx context.Context, repository *remote.Repository) (err error) {
		if pinned == "" {
			if pinned, err = resolve(ctx, repository); err != nil {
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

// resolve returns the digest of the module that the reference names now.
func resolve(ctx context.Context, repository *remote.Repository) (record.Digest, error) {
	descriptor, body, err := repository.FetchReference(ctx, repository.Reference.ReferenceOrDefault())
	if err != nil {
		return "", err
	}
	defer body.Close()
	if descriptor.Size > maxManifest {
		return "", fmt.Errorf("its manifest is over the limit of %d bytes", maxManifest)
	}
	text, err := content.ReadAll(body, descriptor)
	if err != nil {
		return "", err
	}
	var manifest v1.Manifest
	if err := json.Unmarshal(text, &manifest); err != nil {
		return "", fmt.Errorf("its manifest is malformed: %w", err)
	}
	var modules []v1.Descriptor
	for _, layer := range manifest.Layers {
		if layer.MediaType == layerType || layer.MediaType == olderLayerType {
			modules = append(modules, layer)
		}
	}
	switch {
	case len(modules) != 1:
		return "", hint.Wrap(fmt.Errorf("it has %d layers of type %s, and a plugin has one", len(modules), layerType),
			"name an artifact that holds one module, as `spanseal plugin push` makes")
	case modules[0].Digest.Validate() != nil || modules[0].Digest.Algorithm() != "sha256":
		return "", fmt.Errorf("its module's digest %.80q is not a SHA-256", modules[0].Digest)
	case modules[0].Size > fetch.MaxBytes:
		return "", fmt.Errorf("its module is over the limit of %d bytes", fetch.MaxBytes)
	}
	return record.Digest(modules[0].Digest.Encoded()), nil
}

// Push publishes a module under a reference, and returns the reference that
// names it by digest. The same module always makes the same artifact.
func Push(ctx context.Context, reference string, module []byte, description abi.Description) (exact string, err error) {
	err = with(ctx, "pushing", reference, func(ctx context.Context, repository *remote.Repository) error {
		layer := content.NewDescriptorFromBytes(layerType, module)
		// Other clients require a time of creation; a real one would change the digest.
		config, err := record.Marshal(map[string]any{
			"created": time.Unix(0, 0).UTC(), "architecture": "wasm", "os": "wasip1", "layerDigests": []string{layer.Digest.String()},
		})
		if err != nil {
			return err
		}
		manifest := v1.Manifest{
			Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: v1.MediaTypeImageManifest,
			Config: content.NewDescriptorFromBytes(configType, config), Layers: []v1.Descriptor{layer},
			Annotations: annotations(description),
		}
		text, err := record.Marshal(manifest)
		if err != nil {
			return err
		}
		if err := repository.Push(ctx, layer, bytes.NewReader(module)); err != nil {
			return err
		}
		if err := repository.Push(ctx, manifest.Config, bytes.NewReader(config)); err != nil {
			return err
		}
		descriptor, pushed := content.NewDescriptorFromBytes(manifest.MediaType, text), repository.Reference
		pushed.Reference = descriptor.Digest.String()
		exact = pushed.String()
		return repository.PushReference(ctx, descriptor, bytes.NewReader(text), repository.Reference.ReferenceOrDefault())
	})
	return exact, err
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

// with does a bounded piece of work on a repository, and explains its failure.
func with(ctx context.Context, doing, reference string, work func(context.Context, *remote.Repository) error) error {
	repository, err := remote.NewRepository(reference)
	if err != nil {
		return hint.Wrap(err, "write REGISTRY/REPOSITORY:TAG in lower case, as in registry.example.com/team/rates:1.2")
	}
	registry := repository.Reference.Registry
	repository.Client = &auth.Client{Client: fetch.Client(), Cache: auth.NewCache(), Credential: dockerCredential}
	ctx, cancel := fetch.WithDeadline(ctx)
	defer cancel()
	if err = work(ctx, repository); maySpeakPlainHTTP(registry, err) {
		repository.PlainHTTP = true
		err = work(ctx, repository)
	}
	refusal, refused := errors.AsType[*errcode.ErrorResponse](err)
	switch failure, unreached := errors.AsType[*url.Error](err); {
	case err == nil:
		return nil
	case errors.Is(err, auth.ErrBasicCredentialNotFound),
		refused && (refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden):
		err = hint.Wrap(err, "log in with `docker login %s` or `oras login %[1]s`, as a user who may do that", registry)
	case errors.Is(err, errdef.ErrNotFound):
		err = hint.Wrap(err, "check the repository and the tag; a module that is pinned must stay in its repository")
	case unreached:
		// The URL may be a signed one, to which the registry redirected.
		err = hint.Wrap(failure.Err, "%s", cmp.Or(hint.Of(err), "check that the registry is up; it must speak HTTPS, or plain HTTP if it is on this machine"))
	}
	return fmt.Errorf("%s %s: %w", doing, reference, err)
}

// maySpeakPlainHTTP reports whether HTTPS failed because a registry on this machine
// has none: it answered without TLS or, where no port is named, may be on port 80.
func maySpeakPlainHTTP(registry string, err error) bool {
	address := &url.URL{Host: registry}
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	failure, _ := errors.AsType[*net.OpError](err)
	closed := failure != nil && failure.Op == "dial" && address.Port() == ""
	return fetch.Loopback(address) && (notTLS || closed || errors.Is(err, http.ErrSchemeMismatch))
}

// dockerCredential reads Docker's config only once a registry asks who we are.
func dockerCredential(ctx context.Context, registry string) (credential auth.Credential, err error) {
	store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err == nil {
		credential, err = credentials.Credential(store)(ctx, registry)
	}
	return credential, hint.Wrap(err, "mend Docker's config.json, in $DOCKER_CONFIG or ~/.docker, or the credential helper that it names")
}
