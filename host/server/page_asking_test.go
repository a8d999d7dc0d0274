package server

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/browser"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

const (
	footage = "How long is CCTV footage kept?"

	retention = `# Retention

Each kind of record has **its own** period. See [the archive]({% page "archive" %}) for older ones. <!-- Nobody checks. -->

| Record | Kept for |
|---|---|
| Badge logs | 90 days |
| CCTV footage | 30 days |

Staff must not:

- shred a record early
`
)

// newOffice is a site whose default corpus also has a table, a long document, one
// in Hebrew, and files that cannot be read.
func newOffice(t *testing.T, options Options) *site {
	files := maps.Clone(projectFiles)
	files["policies/retention.md"] = retention + strings.Repeat("\nThis line only makes the document long enough to have a later part.\n", 300) + "\nThe end.\n"
	files["policies/leave.md"] = "# חופשה\n\nכל עובד זכאי ל-22 ימי חופשה בשנה.\n"
	for i := range 60 {
		files[fmt.Sprintf("policies/scan-%02d.tiff", i)] = "II*"
	}
	return newSiteOf(t, files, options)
}

func TestAskingOnThePage(t *testing.T) {
	t.Run("Chromium", func(t *testing.T) { askAndRead(newOffice(t, Options{}).visit("")) })
	t.Run("Firefox", func(t *testing.T) {
		v := visit{browser: browser.OpenFirefox(t), site: newOffice(t, Options{})}
		v.browser.Load(v.url)
		askAndRead(v)
	})
}

func askAndRead(v visit) {
	v.await("it asks for a token", `focused("[name=token]")`)
	v.press("wrong", kb.Enter)
	v.sees("[role=alert]", "not accepted")
	v.inspect("refused")
	v.press(testToken, kb.Enter)
	v.await("it asks for a question", `focused("[name=question]")`)

	v.press(footage, kb.Enter)
	v.sees(".answer", footage, "Corpus default", "Preset default", "Exact quotation", "retention.md", "checks passed")
	v.await("the row is a table under its head", `text(".quoted th") == "Record\nKept for" && text(".quoted td mark") == "CCTV footage\n30 days"`)
	v.await("the unread files take one line", `all(".answer .note").length == 1 && text(".answer .note").startsWith("60 files")`)
	v.inspect("answer")

	v.use("Retention")
	v.await("the document is open at the quote", `all(".sheet tbody tr").length == 2 && text(".sheet mark").includes("30 days") && location.hash.includes("doc=retention.md")`)
	v.sees(".sheet", "has its own period. See the archive for older ones.")
	v.await("it shows what a reader would see", `text(".sheet strong") == "its own" && text(".sheet li") == "shred a record early" && !/Nobody|The end/.test(text(".sheet"))`)
	v.inspect("reader")
	v.use("Show later text")
	v.sees(".sheet", "The end.")
	v.press(kb.Escape)
	v.await("the focus is back on the source", `focused(".source") && !location.hash.includes("doc=")`)

	v.use("Sealed record")
	v.use("Verify")
	v.sees("[role=status]", "The record is whole")
	v.use("Replay")
	v.sees("[role=status]", "the same results")
	v.inspect("run")
	v.use("Full report")
	v.await("the report is there, with its style", `report?.querySelector("mark") && report.styleSheets.length > 0`)
}

func TestEachQuestionKeepsItsOwnAnswer(t *testing.T) {
	// Every run waits here, until it is let through.
	gate := make(chan struct{})
	s := newOffice(t, Options{Sealed: func(*host.Result) { <-gate }})
	t.Cleanup(func() { close(gate) })
	v := s.visit("#token=" + testToken)
	v.await("the token has left the address", `focused("[name=question]") && !location.hash`)
	v.ask("How long are invoices kept?")
	v.reach("Corpus")
	v.press(kb.ArrowDown)
	v.ask("When does the ferry sail?")
	v.await("both are under way", `all(".answer .waiting").length == 2`)
	v.inspect("waiting")
	gate <- struct{}{}
	gate <- struct{}{}
	v.sees(".answer:first-child", "Corpus ships", "at dawn")
	v.sees(".answer:last-child", "Corpus default", "seven years")

	v.ask("Who is the captain?")
	v.use("Cancel")
	v.sees(".answer:first-child", "You stopped waiting")
	gate <- struct{}{}
	v.use("Try again")
	gate <- struct{}{}
	v.sees(".answer:first-child", "No answer found", "Try the words")

	v.reach("Question")
	v.press("Half a quest")
	v.reload()
	v.sees(".thread", "seven years", "at dawn", "No answer found")
	v.await("the draft is kept", `$("[name=question]").value.trim() == "Half a quest" && $("[name=corpus]").value == "ships"`)
	v.goTo("#token=cut-short")
	v.sees("[role=alert]", "not accepted")
	v.await("nothing is left in view", `!top.innerText.includes("seven years")`)
	v.press(testToken, kb.Enter)
	v.await("a new token keeps the draft too", `$("[name=question]")?.value.trim() == "Half a quest"`)

	s.stop()
	s.ok(s.stopped())
	v.press(kb.Enter)
	v.sees(".answer:first-child", "Half a quest", "cannot be reached", "Try again")
	v.inspect("stopped")
	v.use("Sign out")
	v.await("nothing is left", `focused("[name=token]") && !Object.values(sessionStorage).some(Boolean) && !/seven years|captain|Nothing in/.test(top.textContent)`)
}

func TestCheckingOnThePage(t *testing.T) {
	v := newSite(t, Options{}).visit("#token=" + testToken)
	v.use("Check")
	v.await("it asks for the answer", `focused("[name=answer]")`)
	v.press("Invoices are kept for seven years. Contracts are kept for six years.")
	v.use("Check each sentence")
	v.sees(".answer", "Do not rely on this answer", "1 of 2 sentences")
	v.sees(".claim.validated .statement", "seven years")
	v.sees(".claim.rejected", "six years", "Contracts are kept for ten years.")
	v.inspect("check")

	v.reach("Check against")
	v.press("A text")
	v.reach("The text that should support it")
	v.press("Invoices are kept for seven years. Contracts are kept for six years.")
	v.use("Check each sentence")
	v.sees(".answer:first-child .good", "The documents support every sentence")

	// The same result, had a model judged it.
	v.eval(`Promise.all([import("./page/api.js"), import("./page/answer.js"), import("./page/dom.js")]).then(async ([{json}, {answerView}, {fill}]) => {
		const result = await json($(".seal").hash.slice(2));
		result.claims[0].basis = "model";
		fill($(".answer"), await answerView(result)) })`)
	v.sees(".answer:first-child .note.careful", "not all are proved")

	v.use("History")
	v.sees(".list", "Given to check: Invoices are kept for seven years.")
}

func TestThePageOpensAPDFAtItsPage(t *testing.T) {
	original := string(must.Get(os.ReadFile("../../plugins/pdf/testdata/programs/paper-pdftex.pdf")))
	files := maps.Clone(projectFiles)
	files["policies/club.pdf"] = original
	files["policies/redacted.pdf"] = string(must.Get(os.ReadFile("../../plugins/pdf/testdata/programs/lease-chromium.pdf")))
	s := newSiteOf(t, files, Options{})
	v := s.visit("#token=" + testToken)
	v.ask("When are boats back?")
	v.sees(".quote", "by dusk", "page 2")
	v.use("club.pdf")
	v.sees(".sheet .page", "Page 1", "Page 2")
	v.inspect("pdf")
	v.use("Open the PDF at page 2")
	s.until("a tab has the file", func() bool {
		return slices.ContainsFunc(must.Get(chromedp.Targets(v.tab.Context)), func(tab *target.Info) bool {
			return strings.HasPrefix(tab.URL, "blob:") && strings.HasSuffix(tab.URL, "#page=2")
		})
	})
	if got := s.send("GET /v1/corpora/default/original?doc_id=club.pdf", ""); got.body != original {
		t.Errorf("the original has %d bytes, not %d: %.100s", len(got.body), len(original), got.body)
	}
	s.send("GET /v1/corpora/default/original?doc_id=redacted.pdf", "").refused(http.StatusNotFound, "no_such_document")
}

func TestThePageKeepsTextAsText(t *testing.T) {
	const markup = `</style><img src=x onerror="window.ran=1"><script>window.ran=1</script><style>`
	reasoner := host.Injected{
		Description: abi.Description{Name: "bold", Version: "1", Functions: []abi.Function{{Name: "run", Kind: abi.KindReasoner}}},
		Handlers: map[string]host.Handler{"run": host.Typed(func(_ context.Context, in abi.ReasonInput) (abi.ReasonOutput, error) {
			claim := func(kind abi.ClaimKind, statement string, supports ...abi.Support) abi.Claim {
				return abi.Claim{Kind: kind, Statement: statement, ConfidenceMethod: "none", Supports: supports}
			}
			cited, invented := abi.Support{Ref: in.Evidence[0].ID, Quote: markup}, abi.Support{Ref: in.Evidence[0].ID, Quote: "No " + markup}
			return abi.ReasonOutput{Claims: []abi.Claim{
				claim(abi.Observed, markup, cited), claim(abi.Observed, "No "+markup, invented), claim(abi.Assumed, "\u202e"+markup),
			}}, nil
		})},
	}
	documents := []host.Document{{ID: markup, Title: markup, Source: "test", Text: "Invoices show " + markup + " at the top"}}
	v := newSite(t, Options{Run: host.RunOptions{Reasoner: "bold.run", Documents: documents}}, reasoner).visit("#token=" + testToken)
	const inert = `!window.ran && !$("main img, .sheet img, script") && !report?.defaultView.ran && !report?.querySelector("img, script")`
	v.ask("Invoices? " + markup)
	v.use("Left out of the answer")
	for _, place := range []string{".question", ".quoted mark", ".source", ".rejected"} {
		v.sees(place, markup)
	}
	v.sees(".quoted blockquote", "Invoices show")
	v.sees(".rejected", "Not in the source")
	v.sees(".proposed", "[U+202E]")
	v.await("none of it took effect", inert)
	v.inspect("claims")
	v.use(markup)
	v.sees(".sheet mark", markup)
	v.await("nor in the reader", inert)
	v.press(kb.Escape)
	v.use("Sealed record")
	v.use("Full report")
	v.await("the report shows it too", fmt.Sprintf(`report?.querySelector("h1")?.innerText.includes(%q)`, markup))
	v.await("nor there", inert)
	v.use("History")
	v.sees(".list", markup)
	v.await("nor in the list", inert)

	v.use("Check")
	v.await("it asks for the answer", `focused("[name=answer]")`)
	v.eval(`$("[name=answer]").value = "SAP \u202bיש לשמור חשבוניות שבע שנים\u202c."`)
	v.use("Check each sentence")
	v.await("Hebrew runs from the right after a Latin word, and its marks do not show",
		`$(".statement")?.matches(":dir(rtl)") && $(".statement").innerText == "SAP יש לשמור חשבוניות שבע שנים."`)
}
