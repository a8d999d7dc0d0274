package server

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/browser"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

var pictures = flag.String("pictures", "", "a folder for screenshots of the page")

// visit is a site's page in Chromium. A script's exception, or a breach of the
// page's policy, fails the test.
type visit struct {
	*site
	tab *browser.Tab
}

func (s *site) visit(fragment string) visit {
	v := visit{s, browser.Open(s)}
	ctx, stop := context.WithCancel(v.tab.Context)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				s.Errorf("the console says: %s", message.Text)
			}
		}
	}()
	s.Cleanup(func() { stop(); <-done })
	v.tab.Do(chromedp.EmulateViewport(1000, 760), chromedp.Navigate(s.url+"/"+fragment))
	return v
}

const helpers = `const $ = (s) => document.querySelector(s), text = (s) => $(s)?.innerText ?? "", focused = (s) => document.activeElement.matches(s),
	report = $("iframe")?.contentDocument, rows = document.querySelectorAll("#runs li").length;`

func (v visit) await(what, condition string) {
	v.Helper()
	v.until(what, func() bool {
		time.Sleep(20 * time.Millisecond)
		return browser.Eval[bool](v.tab, "{"+helpers+"Boolean("+condition+")}")
	})
}

func (v visit) press(keys ...string) {
	v.Helper()
	v.tab.Do(chromedp.KeyEvent(strings.Join(keys, "")))
}

func (v visit) scheme(name string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}}
	must.Get(chromedp.Call(v.tab.Context, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}))
}

func (v visit) picture(name string) {
	if *pictures != "" {
		v.ok(os.WriteFile(filepath.Join(*pictures, name+".png"), browser.Get(v.tab, chromedp.CaptureScreenshot()), 0o600))
	}
}

func TestThePageByKeyboardAlone(t *testing.T) {
	s := newSite(t, Options{})
	for i := range 20 {
		question := []string{"When are salaries paid?", "Who waters the plants?", "How long are contracts kept?"}[i%3]
		s.send("POST /v1/runs", fmt.Sprintf(`{"spec": {"description": %q}, "seed": %d}`, question, i)).result()
	}
	v := s.visit("")
	v.scheme("light")
	v.await("it asks for the token", `focused("#token")`)
	v.press("wrong", kb.Enter)
	v.await("a wrong one is refused", `text("#problem").includes("token") && focused("#token")`)
	v.picture("locked")
	v.press(testToken, kb.Enter)
	v.await("it lists the runs", `focused("#question") && rows == 20 && $("#problem").hidden && $("#more").hidden`)

	v.press("How long are invoices kept?", kb.Enter)
	v.await("it answers", `text(".statement").includes("seven years") && text("figcaption").includes("records.md") && text("#runs li").includes("invoices")`)
	v.picture("light")
	v.scheme("dark")
	v.await("it turns dark", `getComputedStyle(document.body).backgroundColor == "rgb(19, 22, 27)"`)
	v.picture("dark")
	v.scheme("light")

	v.press(strings.Repeat(kb.Tab, 6), kb.ArrowDown, kb.ArrowUp)
	v.await("the newest run has the focus", `focused("#runs li:first-child a")`)
	v.press(kb.Enter)
	v.await("its report is open and styled", `report?.querySelector("mark") && getComputedStyle(report.querySelector("nav")).position == "sticky"`)
	v.press(kb.Tab, kb.Enter)
	v.await("it verifies", `text("#verdict").includes("whole")`)
	v.press(kb.Tab, kb.Enter)
	v.await("it replays", `text("#verdict").includes("same results")`)
	v.picture("report")

	downloads := t.TempDir()
	must.Get(chromedp.Call(v.tab.Context, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads}))
	v.press(kb.Tab, kb.Enter)
	s.until("the export is saved", func() bool { return len(must.Get(filepath.Glob(filepath.Join(downloads, "run-*.zip")))) == 1 })

	v.press(strings.Repeat(kb.Tab, 5))
	v.await("the report takes the focus", `report.activeElement.hash`)
	v.press(kb.Enter)
	v.await("its own links work", `report.defaultView.scrollY > 0`)
	v.press(kb.Escape)
	v.await("the list is back where it was left", `!report && focused("#runs li:first-child a")`)

	v.press(strings.Repeat(kb.ArrowDown, 19), kb.Tab, kb.Enter)
	v.await("older runs follow", `rows == 21 && focused("#runs li:last-child a") && $("#more").hidden`)
	v.press("/")
	v.await("the slash leads to the question", `focused("#question")`)

	v.tab.Do(chromedp.EmulateViewport(340, 760))
	v.await("a phone need not scroll sideways", `document.documentElement.scrollWidth <= 340`)
	v.picture("narrow")
	v.tab.Do(chromedp.Click("#lock"))
	v.await("nothing is left", `focused("#token") && !sessionStorage.length && !document.body.textContent.includes("invoices")`)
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
	v.await("the token has left the address", `focused("#question") && !location.hash && !$("#no-runs").hidden`)
	v.press("Invoices? ", markup, kb.Enter)
	shows := func(selector string) string { return fmt.Sprintf("text(%q).includes(%q)", selector, markup) }
	v.await("it is all shown", strings.Join([]string{shows(".validated mark"), shows("figcaption bdi"), shows(".claim.rejected"), shows("#runs bdi")}, " && "))
	v.await("a control is written out", `text(".claim.proposed").includes("[U+202E]")`)
	v.await("no quote misleads", `text(".validated .statement").startsWith("Invoices show") && text(".rejected blockquote").startsWith("Not in the source")`)
	v.picture("claims")
	v.tab.Do(chromedp.Click("#answer a"))
	v.await("the report shows it too", fmt.Sprintf(`report?.querySelector("h1")?.innerText.includes(%q)`, markup))
	v.await("none of it took effect", `!window.ran && !report.defaultView.ran && !$("img") && !report.querySelector("img, script")`)
}
