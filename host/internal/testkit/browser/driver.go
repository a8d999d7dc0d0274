package browser

import (
	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json/jsontext"
)

// Driver is what a test can do in any browser. Its methods fail the test on an error.
type Driver interface {
	// Load goes to a URL, and waits for its page.
	Load(url string)
	// Press types text, in which the constants of chromedp's package kb are keys.
	Press(keys string)
	// Evaluate awaits a JavaScript expression, and returns its value as JSON.
	Evaluate(expression string) jsontext.Value
}

// Load is as in [Driver].
func (tab *Tab) Load(url string) {
	tab.t.Helper()
	tab.Do(chromedp.Navigate(url))
}

// Press is as in [Driver].
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	tab.Do(chromedp.KeyEvent(keys))
}

// Evaluate is as in [Driver].
func (tab *Tab) Evaluate(expression string) jsontext.Value {
	tab.t.Helper()
	return jsontext.Value(Get(tab, chromedp.Evaluate[string](asJSON(expression), chromedp.EvalAwaitPromise)))
}

func asJSON(expression string) string {
	return "(async () => JSON.stringify(await (" + expression + ") ?? null))()"
}
