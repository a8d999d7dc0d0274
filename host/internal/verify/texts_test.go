package verify_test

import (
	"os"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

func TestTheFileOfTextsHoldsJustTheEvidence(t *testing.T) {
	const text = "Invoices <é\u2028> are \"kept\" for seven\tyears."
	d := desk.New(t, map[string]string{"spanseal.yaml": ""})
	dir := must.Get(d.Ask(t.Context(), "How long are invoices kept?", host.RunOptions{Preset: "lexical", Documents: desk.Texts(text)})).RunDir
	edited := func(edit func(files)) files {
		manifest, _, err := store.ReadManifest(os.DirFS(dir))
		must.Do(err)
		run := files{}
		for name := range manifest.Files {
			run[name] = must.Get(os.ReadFile(dir + "/" + name))
		}
		edit(run)
		clear(manifest.Files)
		for name, data := range run {
			manifest.Files[name] = record.Sum(data)
		}
		run[record.ManifestFile] = line(manifest)
		return run
	}
	result := must.Get(verify.NewVerifier().Verify(t.Context(), verify.Stored{FS: edited(func(files) {}).fs()}))
	if result.Damaged() || result.Run.Texts[record.Sum([]byte(text))] != text {
		t.Fatalf("%+v", result.Findings)
	}
	for name, edit := range map[string]func(files){
		"changed":  func(run files) { run.replace(record.TextsFile, "seven", "three") },
		"added to": func(run files) { run.replace(record.TextsFile, `"}`, `","z":"x"}`) },
		"respaced": func(run files) { run.replace(record.TextsFile, `":"`, `": "`) },
		"emptied":  func(run files) { run[record.TextsFile] = []byte("null\n") },
		"lost":     func(run files) { delete(run, record.TextsFile) },
	} {
		wantDamage(t, name, edited(edit), record.TextsFile)
	}
	wantDamage(t, "beside it", edited(func(run files) { run[record.EvidencePath(record.Sum([]byte(text)))] = []byte(text) }), "extra_file")
}
