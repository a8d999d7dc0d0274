// Package oci pushes modules to OCI registries and pulls them, as Wasm
// artifacts of one layer, with the credentials that Docker keeps.
package oci

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/spanseal/spanseal/host/internal/fetch"
	"github.com/spanseal/spanseal/host/internal/hint"
)

const (
	configType     = "application/vnd.wasm.config.v0+json"
	layerType      = "application/wasm"
	olderLayerType = "application/vnd.wasm.content.layer.v1+wasm"
)

// with does a bounded piece of work on a repository, and explains its failure.
func with(ctx context.Context, doing, reference string, work func(context.Context, *remote.Repository) error) error {
	repository, err := remote.NewRepository(reference)
	if err != nil {
		return hint.Wrap(err, "write REGISTRY/REPOSITORY:TAG in lower case, as in registry.example.com/team/rates:1.2")
	}
	registry := repository.Reference.Registry
	client := fetch.Client()
	client.Transport = retry.NewTransport(client.Transport)
	repository.Client = &auth.Client{Client: client, Cache: auth.NewCache(), Credential: dockerCredential}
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
