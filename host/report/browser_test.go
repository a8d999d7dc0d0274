package report_test

import (
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/browser"
	"github.com/spanseal/spanseal/host/record"
)

var pictures = flag.String("pictures", "", "save each page, and pictures of it, in this `folder`")

// view is a report in a browser.
type view struct {
	*browser.Tab
	*testing.T
	// others counts the requests for anything but the page.
	others atomic.Int32
}

func show(t *testing.T, page string) *view {
	v := &view{Tab: browser.Open(t), T: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && r.URL.Path != "/favicon.ico" {
			v.others.Add(1)
		}
		_, _ = w.Write([]byte(page))
	}))
	t.Cleanup(server.Close)
	v.Do(chromedp.EmulateViewport(1000, 800), chromedp.Navigate(server.URL))
	v.save(".html", []byte(page))
	return v
}

func (v *view) media(medium, scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(v.Context, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: medium, Features: features}); err != nil {
		v.Fatal(err)
	}
}

func (v *view) expect(what, script string) {
	v.Helper()
	if !browser.Eval[bool](v.Tab, script) {
		v.Errorf("expected that %s", what)
	}
}

func (v *view) picture(name string) {
	if *pictures != "" {
		v.save("-"+name+".png", browser.Get(v.Tab, chromedp.FullScreenshot(100)))
	}
}

func (v *view) save(suffix string, content []byte) {
	if *pictures == "" {
		return
	}
	if err := os.WriteFile(filepath.Join(*pictures, v.Name()+suffix), content, 0o600); err != nil {
		v.Fatal(err)
	}
}

const fitsTheWidth = `document.documentElement.scrollWidth <= document.documentElement.clientWidth`

// accessible holds the page, as it is now, to the rules of axe-core.
func (v *view) accessible(state string) {
	v.Run("axe-core on "+state, func(t *testing.T) {
		for _, fault := range v.Violations(testkit.File(t, "SPANSEAL_TEST_AXE")) {
			t.Error(fault)
		}
	})
}

func TestLooks(t *testing.T) {
	o := newOffice(t, "")
	v := show(t, o.report(o.handbookRun()))
	var papers []string
	for _, scheme := range []string{"light", "dark"} {
		v.media("screen", scheme)
		papers = append(papers, browser.Eval[string](v.Tab, `getComputedStyle(document.body).backgroundColor`))
		v.accessible(scheme)
		v.picture(scheme)
	}
	if papers[0] == papers[1] {
		t.Errorf("light and dark are both %s; does the policy admit the style?", papers[0])
	}
	v.expect("the first screen has the answer, its quote, its source, the time and the verdict",
		`["#claim-1 h3", "#claim-1 mark", "#claim-1 figcaption", "time", ".verdict"].every(part => document.querySelector(part).getBoundingClientRect().bottom < 800)`)
	v.expect("each node is level with its step", `[...document.querySelectorAll(".graph circle")].every((node, i) => {
		const middle = e => (box => box.top + box.height / 2)(e.getBoundingClientRect());
		return Math.abs(middle(node) - middle(document.querySelectorAll(".graph li")[i])) < 2 })`)
	v.expect("requested nodes stand apart", `document.querySelector("g.requested circle").cx.baseVal.value > document.querySelector("g.approved circle").cx.baseVal.value`)
	v.expect("every link leads somewhere in the page", `[...document.links].every(a => document.getElementById(a.getAttribute("href").slice(1)))`)

	const inputIsShown = `document.querySelector("details pre").checkVisibility()`
	v.expect("a call starts folded", "!"+inputIsShown)
	v.media("print", "dark")
	v.expect("print is on white paper", `getComputedStyle(document.body).backgroundColor == "rgb(255, 255, 255)"`)
	v.save(".pdf", browser.Get(v.Tab, chromedp.PrintToPDF()))
	v.media("screen", "light")
	for presses := 0; !browser.Eval[bool](v.Tab, `document.activeElement.matches("summary")`); presses++ {
		if presses > 30 {
			t.Fatal("the tab key does not reach the calls")
		}
		v.Do(chromedp.KeyEvent(kb.Tab))
	}
	v.Do(chromedp.KeyEvent(kb.Enter))
	v.expect("the keyboard unfolds it", inputIsShown)

	v.Do(chromedp.EmulateViewport(340, 700))
	v.expect("a phone need not scroll sideways", fitsTheWidth)
	v.accessible("a phone")
	v.picture("narrow")
}

func TestARowIsShownInItsTable(t *testing.T) {
	const (
		paris = "| [Paris](https://example.org/paris) | **190** | 70 | 25 | 5 | <your name>"
		rates = "# Rates\n\n| City | Hotel | Meals | Transport | Incidentals | Approver |\n|---|---|---|---|---|---|\n| Rome | 170 | 60 | 20 | 5 | Finance |\n" + paris + " |\n"
	)
	o, docs := newOffice(t, ""), t.TempDir()
	o.ok(os.WriteFile(filepath.Join(docs, "rates.md"), []byte(rates), 0o600))
	v := show(t, o.report(o.reason("What is the hotel rate for Paris?", host.RunOptions{Corpus: docs}, func(in abi.ReasonInput) abi.ReasonOutput {
		return abi.ReasonOutput{Claims: []abi.Claim{claim(in, abi.Observed, paris, paris)}}
	})))
	cells := browser.Eval[[]string](v.Tab, `[...document.querySelectorAll("#claim-1 tr")].map(row => [...row.cells].map(cell => cell.innerText).join("|"))`)
	if want := []string{"City|Hotel|Meals|Transport|Incidentals|Approver", "Paris|190|70|25|5|<your name>"}; !slices.Equal(cells, want) {
		t.Errorf("the table has %q", cells)
	}
	v.expect("the quote is marked", `[...document.querySelectorAll("td mark")].some(mark => mark.innerText == "190")`)
	v.expect("no markup is left", `!/example.org|[*|]/.test(document.querySelector("#claim-1").innerText)`)
	v.picture("light")
	v.Do(chromedp.EmulateViewport(340, 700))
	v.expect("a phone need not scroll sideways", fitsTheWidth)
	v.accessible("a phone")
}

func TestForeignTextStaysText(t *testing.T) {
	const (
		markup = `</title></style></pre>"'><img src="/x" onerror="window.ran=1"><script>window.ran=1</script>` + "\u202e\x1b[31m"
		exact  = "é😀日本語 kept 7 years."
		hebrew = "SAP \u202bהחשבוניות נשמרות 7 שנים\u202c."
	)
	o := newOffice(t, markup)
	options := host.RunOptions{Tools: []record.Ref{"log.run", "fail.run", "http.run"}, Documents: []host.Document{
		{ID: "id " + markup[:len(markup)-5], Title: "title " + markup, Source: "javascript:window.ran=1", Text: "Text " + markup + ". Für 😀. " + exact + " Später."},
		{ID: "מדיניות", Source: "test", Text: "HR זהו נוהל החברה. " + hebrew + " סוף (kept)."},
	}}
	v := show(t, o.report(o.reason("kept "+markup, options,
		func(abi.ReasonInput) abi.ReasonOutput {
			return abi.ReasonOutput{Requests: []abi.ToolRequest{
				request("log.run", "log "+markup), request("fail.run", "fault "+markup), request(markup, markup),
				request("http.run", map[string]string{"url": o.url + "/?q=<b>"}),
			}}
		},
		func(in abi.ReasonInput) abi.ReasonOutput {
			invented := claim(in, abi.Derived, "claim "+markup, "quote "+markup)
			invented.ConfidenceMethod = "method " + markup
			return abi.ReasonOutput{Claims: []abi.Claim{claim(in, abi.Observed, hebrew, hebrew), claim(in, abi.Observed, exact, exact), invented}}
		})))
	browser.Eval[bool](v.Tab, `[...document.querySelectorAll("details")].every(d => d.open = true)`)
	v.picture("light")

	v.expect("no markup took effect", `!window.ran && !document.querySelector("img, script, a:not([href^='#'])")`)
	text := browser.Eval[string](v.Tab, `document.body.textContent`)
	spelled := strings.NewReplacer("\u202e", "[U+202E]", "\x1b", "[U+001B]").Replace(markup)
	for _, place := range []string{"kept", "title", "Text", "log", "fault", "claim", "quote", "method"} {
		wantText(t, text, place+" "+spelled)
	}
	if strings.ContainsAny(browser.Eval[string](v.Tab, `document.documentElement.outerHTML`), "\u202e\x1b") {
		t.Error("a control character reached the page")
	}
	if marked := browser.Eval[[]string](v.Tab, `[...document.querySelectorAll("blockquote mark")].map(m => m.textContent)`); !slices.Equal(marked, []string{"SAP החשבוניות נשמרות 7 שנים.", exact}) {
		t.Errorf("marked %q", marked)
	}
	v.expect("Hebrew runs from the right, though it starts with a Latin word", `{
		const text = document.querySelector("#claim-1 blockquote").firstChild, word = new Range();
		word.setStart(text, 0); word.setEnd(text, 1);
		word.getBoundingClientRect().left > document.querySelector("#claim-1 mark").getBoundingClientRect().right }`)
	v.expect("so does the answer", `getComputedStyle(document.querySelector("#claim-1 h3")).direction == "rtl"`)

	// Even markup that did get in could do nothing.
	browser.Get(v.Tab, chromedp.Evaluate[bool](`new Promise(done => {
		const script = document.createElement("script"), image = new Image();
		script.text = "window.ran = 1"; document.body.append(script);
		image.onerror = () => done(true); image.src = "/image" })`, chromedp.EvalAwaitPromise))
	v.expect("the policy stops scripts", `!window.ran`)
	if n := v.others.Load(); n > 0 {
		t.Errorf("the page made %d requests", n)
	}
	v.Do(chromedp.EmulateViewport(340, 700))
	v.expect("a phone need not scroll sideways", fitsTheWidth)
}
