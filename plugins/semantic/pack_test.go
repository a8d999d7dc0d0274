package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/sandbox"
	"github.com/spanseal/spanseal/plugins/builds"
	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
	"github.com/spanseal/spanseal/plugins/semantic/internal/modeltest"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// The other tests run natively, so this one holds the build to them.
func TestTheBuildPacksAndJudgesWithinTheDefaultLimits(t *testing.T) {
	name := modeltest.English[model.Judge]
	native := guesttest.New(t)
	modeltest.Add(t, native, model.Judge, name)
	engine, err := sandbox.New(t.Context(), sandbox.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	plugin, err := engine.Load(t.Context(), builds.Named("semantic").Module(), sandbox.Config{Files: native.Files})
	if err != nil {
		t.Fatal(err)
	}

	call := sandbox.Call{Function: "pack", Input: []byte(`{"role": "judge", "config": 0, "tokenizer": 1, "weights": 2}`)}
	for _, file := range []string{"config.json", "tokenizer.json", "model.safetensors"} {
		call.Blobs = append(call.Blobs, bytes.NewReader(modeltest.Read(t, name, file)))
	}
	packed, err := plugin.Do(t.Context(), call)
	if err != nil {
		t.Fatal(err)
	}
	if len(packed.Blobs) != 1 || !bytes.Equal(packed.Blobs[0], native.Files["judge"]) {
		t.Error("the build packs other bytes than native code does")
	}

	judged, err := plugin.Call(t.Context(), "judge", []byte(`{"question": "How long are invoices kept?",
		"evidence": [{"id": "e", "text": "Invoices are kept for seven years."}],
		"claims": [{"id": "c", "kind": "derived", "statement": "Invoices are retained for seven years.",
			"supports": [{"ref": "e", "span": [0, 8], "quote": "Invoices"}]}]}`))
	if err != nil || !strings.Contains(string(judged.Output), `"basis":"model"`) {
		t.Errorf("got %s, %v", judged.Output, err)
	}
	t.Logf("fuel: %d to pack, %d to judge", packed.Fuel, judged.Fuel)
}

func TestPackAndJudgeWithoutAModel(t *testing.T) {
	host := guesttest.New(t)
	host.AddBlob([]byte(`{"model_type": "t5"}`))
	_, err := host.Call(pack, `{"role": "judge", "config": 0, "tokenizer": 0, "weights": 0}`)
	if err == nil || !strings.Contains(err.Error(), `config.json: its model_type is "t5"`) {
		t.Errorf("pack: %v", err)
	}
	output, err := host.Call(judgeClaims, `{"claims": [{"id": "c", "kind": "derived", "statement": "It rains."}]}`)
	if err != nil || output != `{"verdicts":[]}` {
		t.Errorf("judge: %s, %v", output, err)
	}
}
