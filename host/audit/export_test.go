package audit_test

import (
	"archive/zip"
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
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
)

func exported(d *desk.Desk, options audit.ExportOptions, names ...string) ([]byte, *audit.Exported) {
	d.T.Helper()
	var archive bytes.Buffer
	exported, err := audit.Export(d.T.Context(), d.Host, &archive, names, options)
	d.OK(err)
	d.Put("export.zip", archive.String())
	return archive.Bytes(), exported
}

// onePagePDF shows text, and has a comment that no reader shows.
func onePagePDF(text, comment string) string {
	return pdfDrawing("BT /F1 12 Tf 72 700 Td ("+text+") Tj ET", comment)
}

func pdfDrawing(content, comment string) string {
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
	d := desk.New(t, map[string]string{
		"docs/records.txt": amidCanaries,
		"docs/zqname.md":   "# Zqtitle\n\nZqunretrieved is nobody's business.\n",
		"docs/badges.html": "<!doctype html><!-- zqcomment --><script>zqscript()</script><p>Badges are renewed every spring.</p>",
		"docs/visits.pdf":  onePagePDF("Visitors are escorted by their host.", "zqpdf"),
	})
	answers := map[string]string{"How long are invoices kept?": "seven years", "When are badges renewed?": "every spring", "Who escorts visitors?": "their host"}
	for question := range answers {
		desk.WantRun(t, d.Run(question, onePassage, host.RunOptions{Corpus: d.Path("docs")}), record.Answered)
	}
	with, _ := exported(d, audit.ExportOptions{WithCorpus: true}, d.Path("artifacts"))
	without, _ := exported(d, audit.ExportOptions{}, d.Path("artifacts"))
	with, without = bytes.ToLower(with), bytes.ToLower(without)
	for _, canary := range []string{"zqbefore", "zqafter", "zqname", "zqtitle", "zqunretrieved", "zqcomment", "zqscript", "zqpdf"} {
		if inWith, inWithout := bytes.Contains(with, []byte(canary)), bytes.Contains(without, []byte(canary)); !inWith || inWithout {
			t.Errorf("%s: in the export with the corpus %t, and without %t", canary, inWith, inWithout)
		}
	}

	audits, err := audit.Runs(t.Context(), d.Host, []string{d.Path("export.zip")}, audit.Options{})
	d.OK(err)
	for _, checked := range audits {
		review, err := d.Review(t.Context(), d.Path("export.zip")+"#"+checked.RunID)
		d.OK(err)
		if review.Close(); checked.Verdict != audit.Passed || !desk.HasFinding(review.Result, "corpus_withheld") || !strings.Contains(*review.Answer, answers[review.Question]) {
			t.Errorf("%s %q: %s", checked.Verdict, checked.Reasons, *review.Answer)
		}
	}
	if got := d.Verdicts(audit.Options{Depth: audit.Replay}, d.Path("export.zip")); !slices.Equal(got, slices.Repeat([]audit.Verdict{audit.CouldNotCheck}, 3)) {
		t.Errorf("a replay without the corpus gave %q", got)
	}
	if _, err := audit.Export(t.Context(), d.Host, new(bytes.Buffer), []string{d.Path("export.zip")}, audit.ExportOptions{WithCorpus: true}); !errors.Is(err, host.ErrWithheld) {
		t.Errorf("putting the corpus back gave %v", err)
	}
}

func TestWhatAFileHidesIsExportedOnlyOnRequest(t *testing.T) {
	const secret = "Zqpay"
	const page = "BT /F1 12 Tf 72 700 Td (Invoices are kept for seven years.) Tj 0 -20 Td (" + secret + ") Tj ET 70 675 80 18 re f"
	for name, content := range map[string]string{
		"offer.eml": "Subject: Offer\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nInvoices are kept for seven years.\n--b\n" +
			"Content-Disposition: attachment; filename=pay.txt\n\n" + secret + "\n--b--\n",
		"offer.pdf": pdfDrawing(page, ""),
	} {
		d := desk.New(t, map[string]string{"docs/" + name: content})
		run := d.Run("How long are invoices kept?", nil, host.RunOptions{Corpus: d.Path("docs"), Exclude: []string{"pay.txt"}})
		var refused bytes.Buffer
		_, err := audit.Export(t.Context(), d.Host, &refused, []string{run.RunID}, audit.ExportOptions{WithCorpus: true})
		if !errors.Is(err, audit.ErrHidden) || !strings.Contains(err.Error(), name) || refused.Len() > 0 {
			t.Errorf("%s: wrote %d bytes, and gave %v", name, refused.Len(), err)
		}
		for _, whole := range []bool{true, false} {
			if archive, _ := exported(d, audit.ExportOptions{WithCorpus: whole, WithHidden: whole}, run.RunID); bytes.Contains(archive, []byte(secret)) != whole {
				t.Errorf("%s: the secret's presence is not %t", name, whole)
			}
		}
	}
}

func TestAnUnpackedExportIsNotCalledDamaged(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	id := d.Run("One?", nil, host.RunOptions{}).RunID
	export, _ := exported(d, audit.ExportOptions{WithCorpus: true}, id)
	files, err := zip.NewReader(bytes.NewReader(export), int64(len(export)))
	d.OK(err)
	d.OK(os.CopyFS(d.Path("unpacked"), files))
	for _, name := range []string{"unpacked", "unpacked/runs/" + id} {
		if audits, err := audit.Runs(t.Context(), d.Host, []string{d.Path(name)}, audit.Options{}); !strings.Contains(host.Hint(err), "zip file") || errors.Is(err, host.ErrDamaged) {
			t.Errorf("%s gave %+v, %v", name, audits, err)
		}
	}
	d.OK(os.Rename(d.Path("unpacked/blobs"), d.Path("unpacked/runs/"+id+"/blobs")))
	if got := d.Verdicts(audit.Options{}, d.Path("unpacked/runs/"+id)); got[0] != audit.Passed {
		t.Errorf("put together by hand, it is %s", got[0])
	}
}

func TestARepackedExportComesWithAdvice(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	var repacked bytes.Buffer
	w := zip.NewWriter(&repacked)
	d.OK(errors.Join(w.AddFS(os.DirFS(d.Run("One?", nil, host.RunOptions{}).RunDir)), w.Close()))
	d.Put("export.zip", repacked.String())
	audits, err := audit.Runs(t.Context(), d.Host, []string{d.Path("export.zip")}, audit.Options{})
	d.OK(err)
	if audits[0].Verdict != audit.Damaged || !strings.Contains(audits[0].Reasons[0], "ask for the file exactly") {
		t.Errorf("%s: %q", audits[0].Verdict, audits[0].Reasons)
	}
}

func TestTextThatACheckSentToAModelLeavesOnlyByConsent(t *testing.T) {
	model := httptest.NewServer(http.NotFoundHandler())
	defer model.Close()
	address, _ := url.Parse(model.URL)
	infer := desk.GoPlugin("infer", abi.KindReasoner, func(in abi.ReasonInput) abi.ReasonOutput {
		claim := abi.Claim{Kind: abi.Derived, Statement: "Invoices are kept for seven years.", ConfidenceMethod: "none", Supports: []abi.Support{{Ref: in.Evidence[0].ID}}}
		return abi.ReasonOutput{Claims: []abi.Claim{claim}}
	})
	d := desk.New(t, map[string]string{"spanseal.yaml": fmt.Sprintf(`
plugins:
  llm:
    config: {model: any, url: "%s"}
    grants: {http: [{host: 127.0.0.1, ports: [%s], methods: [POST]}]}
presets:
  default: {reasoner: infer.run, checks: [llm.entail]}`, model.URL, address.Port())}, infer)
	run := d.Run("How long are invoices kept?", onePassage, host.RunOptions{Documents: desk.Texts(amidCanaries)}).RunID

	var archive bytes.Buffer
	if _, err := audit.Export(t.Context(), d.Host, &archive, []string{run}, audit.ExportOptions{}); !errors.Is(err, audit.ErrUnretrieved) || archive.Len() > 0 {
		t.Errorf("wrote %d bytes, with %v", archive.Len(), err)
	}
	if archive, _ := exported(d, audit.ExportOptions{WithContext: true}, run); !bytes.Contains(archive, []byte("Zqafter")) {
		t.Error("the check sent no context, so this shows nothing")
	}
}

func TestAnExportIsReproducibleAndWholeOrAbsent(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	a, b := d.Run("One?", nil, host.RunOptions{}), d.Run("Two?", nil, host.RunOptions{})
	options := audit.ExportOptions{WithCorpus: true}
	first, _ := exported(d, options, a.RunID, b.RunDir)
	if second, exported := exported(d, options, b.RunID, d.Path("artifacts")); !bytes.Equal(first, second) || len(exported.Runs) != 2 {
		t.Errorf("the same runs gave other bytes, as %q", exported.Runs)
	}
	d.OK(os.Remove(filepath.Join(b.RunDir, record.PlanFile)))
	_, err := audit.ExportFile(t.Context(), d.Host, d.Path("export.zip"), []string{d.Path("artifacts")}, options)
	drafts, _ := filepath.Glob(d.Path(".spanseal-*"))
	if !errors.Is(err, host.ErrDamaged) || desk.ContentOf(t, d.Path("export.zip")) != string(first) || len(drafts) > 0 {
		t.Errorf("a damaged run gave %v, and left %q", err, drafts)
	}
}

func TestAnExportIsNotWrittenIntoASealedRun(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	a, b := d.Run("One?", nil, host.RunOptions{}), d.Run("Two?", nil, host.RunOptions{})
	for _, dir := range []string{a.RunDir, b.RunDir, filepath.Join(b.RunDir, record.BlobDir)} {
		_, err := audit.ExportFile(t.Context(), d.Host, filepath.Join(dir, "runs.zip"), []string{a.RunID}, audit.ExportOptions{WithCorpus: true})
		if !strings.Contains(host.Hint(err), "outside") || errors.Is(err, host.ErrDamaged) {
			t.Errorf("%s: %v", dir, err)
		}
	}
	if got := d.Verdicts(audit.Options{}, a.RunID, b.RunID); !slices.Equal(got, []audit.Verdict{audit.Passed, audit.Passed}) {
		t.Errorf("afterwards they are %s", got)
	}
}

func TestAnExportCarriesTheSignaturesThatItsRunsNeed(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	a, b := d.Run("One?", nil, host.RunOptions{}).RunID, d.Run("Two?", nil, host.RunOptions{}).RunID
	for _, name := range []string{"ada", "bo"} {
		_, err := audit.GenerateKey(d.Path(name+".key"), d.Path(name+".pub"))
		d.OK(err)
	}
	for _, step := range []struct {
		signer               string
		runs                 []string
		signatures, warnings int
		forAda               []audit.Verdict
	}{
		{"ada", []string{b}, 0, 0, []audit.Verdict{audit.NoSignature}},
		{"ada", []string{a, b}, 1, 1, []audit.Verdict{audit.Passed, audit.Missing}},
		// Another signer's word does not stand in for Ada's.
		{"bo", []string{a}, 2, 1, []audit.Verdict{audit.Passed, audit.Missing}},
		{"ada", []string{a}, 2, 0, []audit.Verdict{audit.Passed}},
	} {
		_, err := audit.Sign(t.Context(), d.Host, d.Path(step.signer+".key"), step.runs)
		d.OK(err)
		_, exported := exported(d, audit.ExportOptions{}, a)
		verdicts := d.Verdicts(audit.Options{Keys: []string{d.Path("ada.pub")}}, d.Path("export.zip"))
		if exported.Signatures != step.signatures || len(exported.Warnings) != step.warnings || !slices.Equal(verdicts, step.forAda) {
			t.Errorf("after %+v: %+v, %q", step, exported, verdicts)
		}
	}
}
