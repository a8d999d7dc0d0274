package project

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// RefuseLogin returns an error, which does not repeat the source, if that holds
// a credential. A source is printed, and is committed with the project's files.
func RefuseLogin(source record.PluginSource) error {
	const instead = "download the module and add the file, or use a registry"
	if registry, _, _ := strings.Cut(source.OCI, "/"); strings.Contains(registry, "@") {
		return hint.Wrap(errors.New("the reference holds a login"), "leave it out, and log in with `docker login` or `oras login`")
	}
	address, err := url.Parse(source.URL)
	if err != nil {
		return hint.Wrap(errors.New("the URL is malformed"), "write it as https://HOST/PATH")
	}
	if address.User != nil {
		return hint.Wrap(errors.New("the URL holds a login, which would be written into the project's files"), instead)
	}
	for _, key := range slices.Sorted(maps.Keys(address.Query())) {
		signs := strings.EqualFold(key, "sig") || strings.HasSuffix(strings.ToLower(key), "signature")
		if signs || contract.RefuseCredential(key, "") != nil {
			return hint.Wrap(fmt.Errorf("the URL's parameter %.80q looks like a credential, which would be written into the project's files", key), instead)
		}
	}
	return nil
}
