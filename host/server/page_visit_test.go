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

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/browser"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

var pictures = flag.String("pictures", "", "a folder for screenshots of the page")

// visit is a site's page in a browser, used by keyboard alone.
type visit struct {
	*site
	browser browser.Driver
	// tab is nil in Firefox.
	tab *browser.Tab
	// axe is the source of axe-core, if it is to be had.
	axe string
}

// visit opens the page in Chromium. A script's exception, or a breach of the page's
// policy, fails the test.
func (s *site) visit(fragment string) visit {
	tab := browser.Open(s)
	v := visit{site: s, browser: tab, tab: tab}
	s.Run("axe-core", func(t *testing.T) { v.axe = testkit.File(t, "SPANSEAL_TEST_AXE") })
	ctx, stop := context.WithCancel(tab.Context)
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
	v.show(laptop)
	tab.Load(s.url + "/" + fragment)
	return v
}

// helpers are for the expressions of a test. While the reader is open, only it is in reach.
const helpers = `const top = document.querySelector("dialog[open]") ?? document.body ?? document,
	$ = (s) => top.querySelector(s), all = (s) => [...top.querySelectorAll(s)], text = (s) => all(s).map((e) => e.innerText).join("\n"),
	focused = (s) => document.activeElement?.matches(s), report = $("iframe")?.contentDocument;`

func (v visit) eval(expression string) string {
	v.Helper()
	return string(v.browser.Evaluate("(() => {" + helpers + "return " + expression + "})()"))
}

func (v visit) await(what, condition string) {
	v.Helper()
	for start := time.Now(); v.eval("Boolean("+condition+")") != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			v.Fatalf("gave up waiting until %s; at %s the page says %s", what, v.eval("location.hash"), v.eval("top.innerText"))
		}
	}
}

// sees waits until what a selector matches has all of some texts.
func (v visit) sees(selector string, texts ...string) {
	v.Helper()
	for _, text := range texts {
		v.await(fmt.Sprintf("%s has %q", selector, text), fmt.Sprintf("text(%q).includes(%q)", selector, text))
	}
}

func (v visit) press(keys ...string) {
	v.Helper()
	v.browser.Press(strings.Join(keys, ""))
}

// reach presses Tab until the focus is on a control whose label has some text.
func (v visit) reach(label string) {
	v.Helper()
	named := fmt.Sprintf(`((e) => e.matches("a, button, summary, input, select, textarea") && (e.ariaLabel ?? (e.labels?.[0] ?? e).innerText).includes(%q))`, label)
	v.await("there is a control "+label, `all("*").some(`+named+`)`)
	for range 100 {
		if v.eval(named+"(document.activeElement)") == "true" {
			return
		}
		v.press(kb.Tab)
	}
	v.Fatalf("Tab does not lead to %q", label)
}

// use follows a link or presses a button.
func (v visit) use(label string) {
	v.Helper()
	v.reach(label)
	v.press(kb.Enter)
}

// goTo changes the address, as by typing in its bar.
func (v visit) goTo(fragment string) { v.eval(fmt.Sprintf("location.hash = %q", fragment)) }

func (v visit) ask(question string) {
	v.Helper()
	v.reach("Question")
	v.press(question, kb.Enter)
}

func (v visit) reload() { v.tab.Do(chromedp.Reload()) }

// download presses a button, and returns the path of the file that it saves.
func (v visit) download(label, pattern string) string {
	v.Helper()
	folder := v.TempDir()
	must.Get(chromedp.Call(v.tab.Context, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}))
	v.use(label)
	var files []string
	v.until("the file is saved", func() bool {
		files = must.Get(filepath.Glob(filepath.Join(folder, pattern)))
		return len(files) == 1
	})
	return files[0]
}

type screen struct {
	name, scheme, direction string
	width                   int64
}

var (
	laptop = screen{"laptop", "light", "ltr", 1100}
	phone  = screen{"phone", "dark", "rtl", 390}
)

func (v visit) show(s screen) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: s.scheme}}
	must.Get(chromedp.Call(v.tab.Context, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}))
	v.tab.Do(chromedp.EmulateViewport(s.width, 800))
	v.eval(fmt.Sprintf("document.dir = %q", s.direction))
}

const (
	// A link in a list covers its row, and one in a sentence cannot be larger than its words.
	smallTargets = `all("button, .button, select, summary, nav a, .source, .seal, .field input, .option, .list > li")
		.filter((e) => e.checkVisibility() && e.getBoundingClientRect().height < 44).map((e) => e.outerHTML.slice(0, 120))`
	sideways = `[document.documentElement, ...all(".sheet")].filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.tagName)`
)

// inspect holds the page as it is now to the rules of accessibility: on a laptop, and
// on a phone that is dark and reads from the right.
func (v visit) inspect(state string) {
	v.Helper()
	if v.tab == nil {
		return
	}
	for _, screen := range []screen{phone, laptop} {
		v.show(screen)
		if v.axe != "" {
			for _, fault := range v.tab.Violations(v.axe) {
				v.Errorf("%s, on a %s, fails axe-core: %s", state, screen.name, fault)
			}
		}
		faults := map[string]string{"scrolls sideways": sideways}
		if screen == phone {
			faults["is hard to tap"] = smallTargets
		}
		for fault, expression := range faults {
			if found := v.eval(expression); found != "[]" {
				v.Errorf("%s, on a %s, %s: %s", state, screen.name, fault, found)
			}
		}
		if *pictures != "" {
			v.ok(os.WriteFile(filepath.Join(*pictures, state+"-"+screen.name+".png"), browser.Get(v.tab, chromedp.CaptureScreenshot()), 0o600))
		}
	}
}
