package workspace_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/opencontainers/image-spec/specs-go"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content/file"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/workspace"
)

// startRegistry runs a real registry, with a Docker config that knows no login.
func startRegistry(t *testing.T) (address string, stop func()) {
	t.Helper()
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	return testkit.Registry(t)
}

func (d *desk) push(module, reference string) *workspace.Pushed {
	d.t.Helper()
	pushed, err := workspace.ForcePush(d.t.Context(), d.write("pushed.wasm", module), reference)
	must.OK(d.t, err)
	return pushed
}

func TestPublishPinAndReplayWithoutTheRegistry(t *testing.T) {
	address, stop := startRegistry(t)
	author, operator, reference := newDesk(t), newDesk(t), address+"/team/rates:stable"
	first, second := described(t, "echo", "rates", "1.0.0", runTool), described(t, "echo", "rates", "2.0.0", runTool)
	exact := author.push(first, reference).Exact
	equal(t, author.push(first, reference).Exact, exact)
	equal(t, operator.add(workspace.Addition{Source: reference}).Module, sum(first))
	run := operator.runs("rates", first)

	// The tag moves: the pin holds, in a full cache and in an empty one.
	author.push(second, reference)
	colleague := operator.colleague()
	equal(t, colleague.runs("rates", first).RunID, run.RunID)
	operator.upToDate()
	equal(t, operator.state("rates"), workspace.Changed)
	colleague.damage(first)
	colleague.runs("rates", first)

	// Both versions, side by side.
	mentions(t, colleague.add(workspace.Addition{Source: "rates", Upgrade: true}).Upgrade.From.Version, "1.0.0")
	colleague.add(workspace.Addition{Source: "oci://" + exact, Name: "old"})
	equal(t, colleague.state("old"), workspace.Current)

	stop()
	colleague.runs("old", first)
	colleague.runs("rates", second)
	operator.runs("rates", first)
	for lock, want := range map[*desk]audit.Verdict{operator: audit.Passed, colleague: audit.NotAsPinned} {
		audits, err := audit.Runs(t.Context(), newDesk(t).host(), []string{run.RunDir}, audit.Options{Depth: audit.Replay, Pins: []string{lock.path("spanseal.lock")}})
		must.OK(t, err)
		equal(t, audits[0].Verdict, want)
	}
	_, err := operator.colleague().call("rates")
	fails(t, err, "check that the registry is up")
}

func TestATagIsTheVersionAndDoesNotMove(t *testing.T) {
	address, _ := startRegistry(t)
	d, rates := newDesk(t), address+"/rates"
	first, other := described(t, "echo", "rates", "1.0.0+eu", runTool), described(t, "config", "rates", "1.0.0+eu", runTool)
	push := func(module, reference string) (*workspace.Pushed, error) {
		return workspace.Push(t.Context(), d.write("pushed.wasm", module), reference)
	}
	pushed := must.Get(push(first, rates))
	equal(t, pushed.Reference, rates+":1.0.0_eu")
	equal(t, *must.Get(push(first, pushed.Reference)), *pushed)
	equal(t, must.Get(push(first, rates+":v1.0.0_eu")).Exact, pushed.Exact)
	_, err := push(first, rates+":1.0.1")
	fails(t, err, "the plugin's version is 1.0.0+eu")
	d.refuses(workspace.Addition{Source: rates + ":1.0.1"}, "not found")
	_, err = push(other, rates)
	fails(t, err, "already names another module")
	equal(t, d.add(workspace.Addition{Source: pushed.Reference}).Module, sum(first))
	equal(t, d.add(workspace.Addition{Source: d.push(other, rates).Reference, Upgrade: true}).Module, sum(other))

	// A module without a description has no version.
	equal(t, must.Get(push(string(testkit.Module(t, "echo")), address+"/bare")).Reference, address+"/bare:latest")
	_, err = push("hello", address+"/text")
	fails(t, err, "WebAssembly")
}

func repositoryAt(t *testing.T, name string) *remote.Repository {
	repository, err := remote.NewRepository(name)
	must.OK(t, err)
	repository.PlainHTTP = true
	return repository
}

// orasPush does what `oras push` does with files of a type, which may be empty.
func (d *desk) orasPush(repository *remote.Repository, tag, mediaType string, files map[string]string) v1.Descriptor {
	ctx, store := d.t.Context(), must.Get(file.New(d.path("")))
	defer store.Close()
	var layers []v1.Descriptor
	for name, content := range files {
		layers = append(layers, must.Get(store.Add(ctx, name, mediaType, d.write(name, content))))
	}
	manifest := must.Get(oras.PackManifest(ctx, store, oras.PackManifestVersion1_1, oras.MediaTypeUnknownArtifact, oras.PackManifestOptions{Layers: layers}))
	must.OK(d.t, store.Tag(ctx, manifest, tag))
	must.Get(oras.Copy(ctx, store, tag, repository, tag, oras.DefaultCopyOptions))
	return v1.Descriptor{MediaType: manifest.MediaType, Digest: manifest.Digest, Size: manifest.Size}
}

func TestArtifactsOfOtherTools(t *testing.T) {
	address, _ := startRegistry(t)
	d, name := newDesk(t), address+"/rates"
	repository, module := repositoryAt(t, name), described(t, "echo", "rates", "1.0.0", runTool)
	plain := d.orasPush(repository, "1.0.0", "", map[string]string{"rates.wasm": module, "README.md": "Rates."})
	d.orasPush(repository, "older", "application/vnd.wasm.content.layer.v1+wasm", map[string]string{"module": module})
	other := d.orasPush(repository, "other", "", map[string]string{"other.wasm": string(testkit.Module(t, "echo"))})
	notes := d.orasPush(repository, "notes", "", map[string]string{"README.md": "Rates."})
	on := func(manifest v1.Descriptor, system, architecture string) v1.Descriptor {
		manifest.Platform = &v1.Platform{OS: system, Architecture: architecture}
		return manifest
	}
	for tag, manifests := range map[string][]v1.Descriptor{
		"index":     {notes, plain},
		"platforms": {on(other, "linux", "amd64"), on(other, "wasip2", "wasm"), on(plain, "wasip1", "wasm"), on(notes, "unknown", "unknown")},
		"two":       {plain, other},
	} {
		index := v1.Index{Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: v1.MediaTypeImageIndex, Manifests: manifests}
		must.Get(oras.TagBytes(t.Context(), repository, index.MediaType, must.Get(json.Marshal(index)), tag))
	}
	for _, tag := range []string{"1.0.0", "older", "index", "platforms"} {
		operator := newDesk(t)
		equal(t, operator.add(workspace.Addition{Source: name + ":" + tag}).Module, sum(module))
		operator.colleague().runs("rates", module)
	}
	d.refuses(workspace.Addition{Source: name + ":notes"}, "it holds 0 modules")
	d.refuses(workspace.Addition{Source: name + ":two"}, "it holds 2 modules")
	d.refuses(workspace.Addition{Source: name + ":absent"}, "check the repository and the tag")
	d.refuses(workspace.Addition{Source: address + "/Upper"}, "lower case")

	// A push leaves their artifact alone, whether or not it has the same module.
	equal(t, must.Get(workspace.Push(t.Context(), d.path("rates.wasm"), name)).Exact, name+"@"+plain.Digest.String())
	_, err := workspace.Push(t.Context(), d.path("other.wasm"), name+":notes")
	fails(t, err, "the tag is taken")
}

func TestOrasPullWritesTheModule(t *testing.T) {
	address, _ := startRegistry(t)
	d, module, dir := newDesk(t), described(t, "echo", "rates", "1.0.0", runTool), t.TempDir()
	d.push(module, address+"/rates")
	store := must.Get(file.New(dir))
	defer store.Close()
	must.Get(oras.Copy(t.Context(), repositoryAt(t, address+"/rates"), "1.0.0", store, "", oras.DefaultCopyOptions))
	equal(t, string(must.Get(os.ReadFile(filepath.Join(dir, "rates.wasm")))), module)
}

func TestARegistryThatFailsEachRequestOnce(t *testing.T) {
	address, _ := startRegistry(t)
	registry := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	var requests atomic.Int32
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%2 == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		registry.ServeHTTP(w, r)
	}))
	defer front.Close()
	module := described(t, "echo", "rates", "1.0.0", runTool)
	pushed := newDesk(t).push(module, front.Listener.Addr().String()+"/rates")
	equal(t, newDesk(t).add(workspace.Addition{Source: pushed.Reference}).Module, sum(module))
}
