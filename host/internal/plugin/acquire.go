package plugin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/fetch"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/oci"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/yamljson"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/builds"
)

// Code is what a source gives: modules, a description from outside, and an
// Extism manifest's config. What else a manifest asks for is the operator's to grant.
type Code struct {
	Source
	Asks fetch.Request
	// undescribed says that the lock pins the module with no description, which holds
	// even if the module could list its tools.
	undescribed bool
}

// Acquire gets an entry's code. Downloads are of the bytes that pin names, or
// with a zero pin of those that the source has now.
func (c *Catalog) Acquire(ctx context.Context, entry project.Plugin, pin record.LockedPlugin) (Code, error) {
	code, err := c.acquire(ctx, entry, pin)
	if code.Build != nil {
		code.Module = code.Build.Module()
	}
	return code, err
}

// acquire leaves a first-party module packed.
func (c *Catalog) acquire(ctx context.Context, entry project.Plugin, pin record.LockedPlugin) (code Code, err error) {
	switch from := entry.Source; {
	case from.Builtin != "":
		code.Source, err = c.firstParty(from.Builtin, pin.Module)
	case from.Path != "":
		code.Module, err = fetch.File(c.project.Resolve(from.Path))
	case from.URL != "":
		code.Module, err = c.download(pin.Module, func() ([]byte, error) { return fetch.Get(ctx, from.URL, pin.Module) })
	case from.OCI != "":
		code.Module, err = c.download(pin.Module, func() ([]byte, error) { return oci.Pull(ctx, from.OCI, pin.Module) })
	default:
		code, err = c.fromManifest(ctx, from.Manifest, pin)
	}
	if err == nil && entry.Description != "" {
		code.Description, err = readDescription(entry.Description)
	}
	if err == nil {
		err = code.AddLinks(entry.Links)
	}
	code.Command, code.undescribed = entry.Command, !c.unpinned && pin.Module != "" && pin.Description == ""
	return code, err
}

// AddLinks reads linked modules from their paths. One takes the place of a
// manifest's of the same name.
func (s *Source) AddLinks(paths map[string]string) error {
	s.Links = slices.DeleteFunc(s.Links, func(link Link) bool { return paths[link.Name] != "" })
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		module, err := fetch.File(paths[name])
		if err != nil {
			return fmt.Errorf("linked module %q: %w", name, err)
		}
		s.Links = append(s.Links, Link{name, module})
	}
	s.linkHyperMCP()
	return nil
}

// firstParty returns this program's build of a plugin, unless the lock pins that
// of another release. A lock holds across an upgrade, so that one is then taken
// from where an earlier lock or run left it.
func (c *Catalog) firstParty(name string, pinned record.Digest) (Source, error) {
	build := builds.Named(name)
	switch {
	case build != nil && (pinned == "" || pinned == record.Digest(build.Digest)):
		return Source{Build: build}, nil
	case pinned == "":
		return Source{}, fmt.Errorf("there is no first-party plugin %q", name)
	}
	module, err := c.download(pinned, func() ([]byte, error) { return blob.Reader(c.stored).ReadBlob(pinned) })
	if err != nil {
		return Source{}, hint.Wrap(fmt.Errorf("%w: %s pins %s at %.12s, from another release of spanseal, and neither the cache nor the artifacts folder has that module",
			ErrPin, project.LockName, name, pinned), "move to this release's with `spanseal lock`, or use an artifacts folder in which a run has used the pinned one")
	}
	return Source{Module: module}, nil
}

// readDescription leaves out white space, so that a checkout's line endings do
// not break a pin.
func readDescription(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return yamljson.ToJSON(path, text)
}

// download returns a pinned module from the cache, or else gets and keeps it.
func (c *Catalog) download(pinned record.Digest, get func() ([]byte, error)) ([]byte, error) {
	module, uncached := blob.Reader(c.modules).ReadBlob(pinned)
	if uncached == nil {
		return module, nil
	}
	module, err := get()
	if err == nil {
		err = fetch.CheckDigest(module, pinned)
	}
	switch {
	case errors.Is(err, fetch.ErrChanged) && pinned != "":
		return nil, hint.Wrap(fmt.Errorf("%w: %w", ErrPin, err), "if you trust what its source gives now, add the plugin again with Addition.Upgrade")
	case err != nil && errors.Is(uncached, blob.ErrDamaged):
		return nil, fmt.Errorf("%w: the copy in the cache is damaged, and no other could be had: %w", ErrPin, err)
	case err != nil:
		return nil, err
	}
	_, _ = c.modules.Put(module) // the cache is optional
	return module, nil
}

func (c *Catalog) fromManifest(ctx context.Context, path string, pin record.LockedPlugin) (Code, error) {
	pins := map[string]record.Digest{fetch.MainName: pin.Module}
	for _, link := range pin.Links {
		pins[link.Name] = link.Module
	}
	bundle, err := fetch.Manifest(ctx, c.project.Resolve(path), func(name string, get func() ([]byte, error)) ([]byte, error) {
		return c.download(pins[name], get)
	})
	code := Code{Source: Source{Module: bundle.Main, Config: bundle.Config}, Asks: bundle.Asks}
	for _, link := range bundle.Links {
		code.Links = append(code.Links, Link(link))
	}
	return code, err
}

// Keep caches a plugin's code, which its file or this program may not have after
// an upgrade.
func (c *Catalog) Keep(resolved *Resolved) {
	for _, digest := range pinnedBlobs(record.LockPlugin(resolved.Source, resolved.Plugin)) {
		_ = resolved.put(c.modules, digest) // the cache is optional
	}
}

// Recall returns the code that a pin names: from the cache, or else from the
// pin's own source, if that still has it.
func (c *Catalog) Recall(ctx context.Context, entry project.Plugin, pin record.LockedPlugin) (Source, bool) {
	if code, ok := codeOf(pin, c.modules); ok {
		return code, true
	}
	entry.Source = pin.Source
	code, err := c.Acquire(ctx, entry, pin)
	if err != nil {
		return Source{}, false
	}
	blobs := record.Blobs{}
	blobs.Add(code.Module)
	for _, link := range code.Links {
		blobs.Add(link.Module)
	}
	if code.Description == nil {
		pin.Description = "" // it is within the module, if anywhere
	}
	blobs.Add(code.Description)
	return codeOf(pin, blob.FromMap(blobs))
}

func codeOf(pin record.LockedPlugin, from blob.Source) (code Source, whole bool) {
	whole = true
	read := func(digest record.Digest) []byte {
		data, err := blob.Reader(from).ReadBlob(digest)
		whole = whole && (err == nil || digest == "")
		return data
	}
	code.Module, code.Description = read(pin.Module), read(pin.Description)
	for _, link := range pin.Links {
		code.Links = append(code.Links, Link{Name: link.Name, Module: read(link.Module)})
	}
	return code, whole
}

// Damaged reports whether the cache has a changed copy of any code that a pin names.
func (c *Catalog) Damaged(pin record.LockedPlugin) bool {
	for _, digest := range pinnedBlobs(pin) {
		if _, err := c.modules.Open(digest); errors.Is(err, blob.ErrDamaged) {
			return true
		}
	}
	return false
}

func pinnedBlobs(pin record.LockedPlugin) []record.Digest {
	digests := []record.Digest{pin.Module}
	if pin.Description != "" {
		digests = append(digests, pin.Description)
	}
	for _, link := range pin.Links {
		digests = append(digests, link.Module)
	}
	return digests
}
