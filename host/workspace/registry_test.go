package workspace_test

import (
	"bytes"
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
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
	pushed, err := workspace.Push(d.t.Context(), d.write("pushed.wasm", module), reference)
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

func TestArtifactsOfOtherTools(t *testing.T) {
	address, _ := startRegistry(t)
	d, module := newDesk(t), testkit.Module(t, "echo")
	publish := func(name, layerType string) string {
		repository, err := remote.NewRepository(address + "/" + name)
		must.OK(t, err)
		repository.PlainHTTP = true
		layer := content.NewDescriptorFromBytes(layerType, module)
		must.OK(t, repository.Push(t.Context(), layer, bytes.NewReader(module)))
		manifest, err := oras.PackManifest(t.Context(), repository, oras.PackManifestVersion1_0, "application/vnd.wasm.config.v1+json", oras.PackManifestOptions{Layers: []v1.Descriptor{layer}})
		must.OK(t, err)
		must.OK(t, repository.Tag(t.Context(), manifest, "latest"))
		return address + "/" + name
	}
	equal(t, d.add(workspace.Addition{Source: publish("older", "application/vnd.wasm.content.layer.v1+wasm")}).Name, "older")
	d.refuses(workspace.Addition{Source: publish("image", v1.MediaTypeImageLayer)}, "0 layers of type application/wasm")
	d.refuses(workspace.Addition{Source: address + "/older:absent"}, "check the repository and the tag")
	d.refuses(workspace.Addition{Source: address + "/Upper"}, "lower case")
	_, err := workspace.Push(t.Context(), d.write("text.wasm", "hello"), address+"/text")
	fails(t, err, "WebAssembly")
}
