package host_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
)

const (
	retention = "How long are invoices kept?"
	sevenText = "Invoices are kept for seven years."
)

func TestTheCitedBytesAreTheQuotedSentence(t *testing.T) {
	filler := strings.Repeat("The canteen serves soup at noon. Parking is free on Sundays. ", 60)
	for name, c := range map[string]struct{ question, before, sentence, after string }{
		"a later chunk":      {retention, filler, sevenText, " " + filler},
		"leading spaces":     {retention, "    ", sevenText, ""},
		"CRLF":               {retention, "Records\r\n\r\nSoup is served at noon.\r\n", sevenText, "\r\nThe end.\r\n"},
		"one short document": {retention, "", sevenText, ""},
		"decomposed accents": {"When does the café open?", "Re\u0301sume\u0301s go by post. ", "The cafe\u0301 opens at nine.", ""},
		"wide characters":    {"How long is the log kept?", "é😀日本語 is a test. ", "The log is kept 7 years.", ""},
		"Russian":            {"Сколько лет хранятся счета?", "Столовая открыта днём. ", "Счета хранятся семь лет.", " Парковка бесплатна."},
		"Chinese":            {"发票保存多少年？", "食堂中午开放。", "发票保存七年。", "停车免费。"},
	} {
		t.Run(name, func(t *testing.T) {
			text := c.before + c.sentence + c.after
			result := desk.New(t, nil).Run(c.question, nil, host.RunOptions{Documents: desk.Texts(text)})
			desk.WantRun(t, result, record.Answered)
			support := result.Claims[0].Supports[0]
			if cited := text[support.DocSpan[0]:support.DocSpan[1]]; cited != c.sentence || support.Quote != cited || *result.Answer != cited {
				t.Errorf("cited %q, quoted %q, answered %q", cited, support.Quote, *result.Answer)
			}
			if support.SnippetSHA256 != record.Sum([]byte(c.sentence)) {
				t.Error("the snippet's digest is not the sentence's")
			}
		})
	}
}

func TestAnOldAndANewPolicyAreBothShown(t *testing.T) {
	documents := desk.Texts(sevenText, "Invoices are kept for ten years.", "Soup is served at noon.")
	result := desk.New(t, nil).Run(retention, nil, host.RunOptions{Documents: documents})
	desk.WantRun(t, result, record.Insufficient)
	if c := result.Closest; len(c) < 2 || c[0].Quote != sevenText || !strings.Contains(c[1].Quote, "ten") || !c[1].Differs {
		t.Errorf("the closest places are %+v", c)
	}
}

func TestTwoDocumentsMayAgreeInAnotherSpelling(t *testing.T) {
	documents := desk.Texts(sevenText, "Invoices are kept for 7 years.")
	result := desk.New(t, nil).Run(retention, map[string]any{"min_supports_per_claim": 2}, host.RunOptions{Documents: documents})
	if result.Outcome != record.Answered || len(result.Claims) != 1 || len(result.Claims[0].Supports) != 2 {
		t.Errorf("got %s with %+v", result.Outcome, result.Claims)
	}
}

func TestAnotherSubjectIsInsufficient(t *testing.T) {
	result := desk.New(t, nil).Run("How long is the river Nile?", nil, host.RunOptions{Documents: desk.Texts(sevenText)})
	if desk.WantRun(t, result, record.Insufficient); result.Answer != nil {
		t.Errorf("the answer is %q", *result.Answer)
	}
}

func TestTheRunIDDependsOnContentAlone(t *testing.T) {
	line := `{"id":"a\u2028b","text":"` + sevenText + `"}`
	other := `{"id":"z","text":"Soup is served at noon."}`
	d := desk.New(t, map[string]string{
		"x/docs.jsonl":     line + "\n" + other + "\n",
		"saved/docs.jsonl": "\ufeff" + other + "\r\n\r\n" + strings.Replace(line, `\u2028`, "\u2028", 1),
	})
	t.Chdir(d.Dir)
	want := d.Run(retention, nil, host.RunOptions{Corpus: "x"})
	desk.WantRun(t, want, record.Answered, "source_missing")
	for _, corpus := range []string{"./x", d.Path("x"), "x/docs.jsonl", "saved"} {
		if got := d.Run(retention, nil, host.RunOptions{Corpus: corpus}); got.RunID != want.RunID {
			t.Errorf("--corpus %s gives another id", corpus)
		}
	}
	if d.Run(retention, nil, host.RunOptions{Corpus: "x", Seed: 1}).RunID == want.RunID {
		t.Error("the seed is not in the id")
	}
}

func TestSpecsThatShareANameAreTwoRuns(t *testing.T) {
	d, ids := desk.New(t, nil), map[string]bool{}
	for _, text := range []string{"id: mine\ndescription: one", "\ufeff" + `{"id":"mine","description":"two"}`, "id: yours\ndescription: two"} {
		spec, err := host.ReadSpec("spec", strings.NewReader(text))
		d.OK(err)
		result := d.Replayed(d.NewRunner(host.RunOptions{}).Run(t.Context(), spec))
		desk.WantRun(t, result, record.Insufficient, "no_sources")
		ids[result.RunID] = true
	}
	if len(ids) != 3 {
		t.Errorf("three specs gave %d runs", len(ids))
	}
}

func TestPrivateFilesStayOutOfTheCorpus(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside.txt")
	d := desk.New(t, map[string]string{"policy.md": sevenText, ".env": "CANARY", ".git/notes.txt": "CANARY", "photo.png": "\x89PNG"})
	d.OK(os.WriteFile(outside, []byte("CANARY"), 0o600))
	d.OK(os.Symlink(outside, d.Path("link.txt")))
	first := d.Run(retention, nil, host.RunOptions{Corpus: d.Dir})
	desk.WantRun(t, first, record.Answered, "unsupported_file", "link_not_followed")
	// The artifacts folder now lies inside the corpus.
	if again := d.Run(retention, nil, host.RunOptions{Corpus: d.Dir}); again.RunID != first.RunID || again.Summary.Documents != 1 {
		t.Errorf("the second run has %d documents", again.Summary.Documents)
	}
	blobs, _ := filepath.Glob(filepath.Join(first.RunDir, record.BlobDir, "*"))
	for _, path := range blobs {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "CANARY") || strings.Contains(string(data), d.Dir) {
			t.Errorf("%s holds a private file or a host path", path)
		}
	}
}

func TestManyUnreadFilesAreCounted(t *testing.T) {
	files := map[string]string{"policy.md": sevenText, "z.txt": "\x00"}
	for i := range 150 {
		files[strconv.Itoa(i)+".png"] = "\x89PNG"
	}
	d := desk.New(t, files)
	result := d.Run(retention, nil, host.RunOptions{Corpus: d.Dir})
	desk.WantRun(t, result, record.Answered, "unsupported_file", "binary_file", "more_unread")
	if len(result.Findings) != 102 {
		t.Errorf("%d findings", len(result.Findings))
	}
}

func TestBadInputIsAnErrorThatNamesIt(t *testing.T) {
	d := desk.New(t, map[string]string{"twice.jsonl": `{"id":"same","text":"a"}` + "\n" + `{"id":"same","text":"b"}`})
	for cause, options := range map[string]host.RunOptions{
		"nowhere":       {Corpus: d.Path("nowhere")},
		`"same"`:        {Corpus: d.Path("twice.jsonl")},
		`"strict"`:      {Preset: "strict"},
		`plugin "nope"`: {Reasoner: "nope.reason"},
		"not a tool":    {Tools: []record.Ref{"lexical.ground"}},
		"name and":      {Model: host.Model{Name: "m"}},
	} {
		if _, err := d.Ask(t.Context(), retention, options); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %s", err, cause)
		}
	}
	if runs, _ := os.ReadDir(d.Path("artifacts/runs")); len(runs) > 0 {
		t.Errorf("%d runs were left", len(runs))
	}
}

func TestWhatNothingEnforcesIsAWarning(t *testing.T) {
	d := desk.New(t, nil)
	spec, err := host.ReadSpec("spec", strings.NewReader("description: "+retention+"\nexpected_output_type: Table\nconstraints: {topk: 3}"))
	d.OK(err)
	result := d.Replayed(d.NewRunner(host.RunOptions{Documents: desk.Texts(sevenText)}).Run(t.Context(), spec))
	desk.WantRun(t, result, record.Answered, "unknown_constraint", "unknown_output_type")
	if message := result.Findings[0].Message; !strings.Contains(message, `"top_k"`) || result.VerifyFailures != 0 {
		t.Errorf("the warning is %q, with %d failures", message, result.VerifyFailures)
	}
}
