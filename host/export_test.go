package host_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

func (d *desk) exported(options host.ExportOptions, names ...string) ([]byte, *host.Exported) {
	d.t.Helper()
	var archive bytes.Buffer
	exported, err := d.Export(d.t.Context(), &archive, names, options)
	d.ok(err)
	d.put("export.zip", archive.String())
	return archive.Bytes(), exported
}

// onePagePDF shows text, and has a comment that no reader shows.
func onePagePDF(text, comment string) string {
	content := "BT /F1 12 Tf 72 700 Td (" + text + ") Tj ET"
	pdf, table := "%PDF-1.4\n% "+comment+"\n", "xref\n0 6\n0000000000 65535 f \n"
	for i, object := range []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content),
		"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
	} {
		table += fmt.Sprintf("%010d 00000 n \n", len(pdf))
		pdf += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return pdf + table + fmt.Sprintf("trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", len(pdf))
}

const amidCanaries = "Zqbefore is the word of the first paragraph, here.\n\nInvoices are kept for seven years in the archive.\n\nZqafter is the word of the last paragraph, there.\n"

var onePassage = map[string]any{"top_k": 1, "chunk_chars": 60, "overlap_chars": 0}

func TestAnExportWithoutTheCorpusHoldsOnlyTheRetrievedPassages(t *testing.T) {
	d := newDesk(t, map[string]string{
		"docs/records.txt": amidCanaries,
		"docs/zqname.md":   "# Zqtitle\n\nZqunretrieved is nobody's business.\n",
		"docs/badges.html": "<!doctype html><!-- zqcomment --><script>zqscript()</script><p>Badges are renewed every spring.</p>",
		"docs/visits.pdf":  onePagePDF("Visitors are escorted by their host.", "zqpdf"),
	})
	answers := map[string]string{"How long are invoices kept?": "seven years", "When are badges renewed?": "every spring", "Who escorts visitors?": "their host"}
	for question := range answers {
		wantRun(t, d.run(question, onePassage, host.RunOptions{Corpus: d.path("docs")}), record.Answered)
	}
	with, _ := d.exported(host.ExportOptions{WithCorpus: true}, d.path("artifacts"))
	without, _ := d.exported(host.ExportOptions{}, d.path("artifacts"))
	with, without = bytes.ToLower(with), bytes.ToLower(without)
	for _, canary := range []string{"zqbefore", "zqafter", "zqname", "zqtitle", "zqunretrieved", "zqcomment", "zqscript", "zqpdf"} {
		if inWith, inWithout := bytes.Contains(with, []byte(canary)), bytes.Contains(without, []byte(canary)); !inWith || inWithout {
			t.Errorf("%s: in the export with the corpus %t, and without %t", canary, inWith, inWithout)
		}
	}

	audits, err := d.Audit(t.Context(), []string{d.path("export.zip")}, host.AuditOptions{})
	d.ok(err)
	for _, audit := range audits {
		review, err := d.Review(t.Context(), d.path("export.zip")+"#"+audit.RunID)
		d.ok(err)
		if review.Close(); audit.Verdict != host.Passed || !hasFinding(review.Result, "corpus_withheld") || !strings.Contains(*review.Answer, answers[review.Question]) {
			t.Errorf("%s %q: %s", audit.Verdict, audit.Reasons, *review.Answer)
		}
	}
	if got := d.verdicts(host.AuditOptions{Depth: host.Replay}, d.path("export.zip")); !slices.Equal(got, slices.Repeat([]host.Verdict{host.CouldNotCheck}, 3)) {
		t.Errorf("a replay without the corpus gave %q", got)
	}
	if _, err := d.Export(t.Context(), new(bytes.Buffer), []string{d.path("export.zip")}, host.ExportOptions{WithCorpus: true}); !errors.Is(err, host.ErrWithheld) {
		t.Errorf("putting the corpus back gave %v", err)
	}
}

func TestTextThatACheckSentToAModelLeavesOnlyByConsent(t *testing.T) {
	model := httptest.NewServer(http.NotFoundHandler())
	defer model.Close()
	address, _ := url.Parse(model.URL)
	infer := goPlugin("infer", abi.KindReasoner, func(in abi.ReasonInput) abi.ReasonOutput {
		claim := abi.Claim{Kind: abi.Derived, Statement: "Invoices are kept for seven years.", ConfidenceMethod: "none", Supports: []abi.Support{{Ref: in.Evidence[0].ID}}}
		return abi.ReasonOutput{Claims: []abi.Claim{claim}}
	})
	d := newDesk(t, map[string]string{"spanseal.yaml": fmt.Sprintf(`
plugins:
  llm:
    config: {model: any, url: "%s"}
    grants: {http: [{host: 127.0.0.1, ports: [%s], methods: [POST]}]}
presets:
  default: {reasoner: infer.run, checks: [llm.entail]}`, model.URL, address.Port())}, infer)
	run := d.run("How long are invoices kept?", onePassage, host.RunOptions{Documents: texts(amidCanaries)}).RunID

	var archive bytes.Buffer
	if _, err := d.Export(t.Context(), &archive, []string{run}, host.ExportOptions{}); !errors.Is(err, host.ErrUnretrieved) || archive.Len() > 0 {
		t.Errorf("wrote %d bytes, with %v", archive.Len(), err)
	}
	if archive, _ := d.exported(host.ExportOptions{WithContext: true}, run); !bytes.Contains(archive, []byte("Zqafter")) {
		t.Error("the check sent no context, so this shows nothing")
	}
}

func TestAnExportIsReproducibleAndWholeOrAbsent(t *testing.T) {
	d := clerkDesk(t, steadyRate)
	a, b := d.run("One?", nil, host.RunOptions{}), d.run("Two?", nil, host.RunOptions{})
	options := host.ExportOptions{WithCorpus: true}
	first, _ := d.exported(options, a.RunID, b.RunDir)
	if second, exported := d.exported(options, b.RunID, d.path("artifacts")); !bytes.Equal(first, second) || len(exported.Runs) != 2 {
		t.Errorf("the same runs gave other bytes, as %q", exported.Runs)
	}
	d.ok(os.Remove(filepath.Join(b.RunDir, record.PlanFile)))
	_, err := d.ExportFile(t.Context(), d.path("export.zip"), []string{d.path("artifacts")}, options)
	drafts, _ := filepath.Glob(d.path(".spanseal-*"))
	if !errors.Is(err, host.ErrDamaged) || contentOf(t, d.path("export.zip")) != string(first) || len(drafts) > 0 {
		t.Errorf("a damaged run gave %v, and left %q", err, drafts)
	}
}

func TestAnExportCarriesTheSignaturesThatItsRunsNeed(t *testing.T) {
	d := clerkDesk(t, steadyRate)
	a, b := d.run("One?", nil, host.RunOptions{}).RunID, d.run("Two?", nil, host.RunOptions{}).RunID
	for _, name := range []string{"ada", "bo"} {
		_, err := host.GenerateKey(d.path(name+".key"), d.path(name+".pub"))
		d.ok(err)
	}
	for _, step := range []struct {
		signer               string
		runs                 []string
		signatures, warnings int
		forAda               []host.Verdict
	}{
		{"ada", []string{b}, 0, 0, []host.Verdict{host.NoSignature}},
		{"ada", []string{a, b}, 1, 1, []host.Verdict{host.Passed, host.Missing}},
		// Another signer's word does not stand in for Ada's.
		{"bo", []string{a}, 2, 1, []host.Verdict{host.Passed, host.Missing}},
		{"ada", []string{a}, 2, 0, []host.Verdict{host.Passed}},
	} {
		_, err := d.Sign(t.Context(), d.path(step.signer+".key"), step.runs)
		d.ok(err)
		_, exported := d.exported(host.ExportOptions{}, a)
		verdicts := d.verdicts(host.AuditOptions{Keys: []string{d.path("ada.pub")}}, d.path("export.zip"))
		if exported.Signatures != step.signatures || len(exported.Warnings) != step.warnings || !slices.Equal(verdicts, step.forAda) {
			t.Errorf("after %+v: %+v, %q", step, exported, verdicts)
		}
	}
}
