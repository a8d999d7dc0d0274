package browser

import "github.com/chromedp/chromedp"

// Violations lists all but the minor faults that axe-core, given as its source, finds
// in the page as it is now. It cannot look into a frame that runs no script.
func (tab *Tab) Violations(axe string) []string {
	tab.t.Helper()
	if !Eval[bool](tab, `"axe" in window`) {
		Eval[bool](tab, axe+"\n;true")
	}
	const run = `axe.run({iframes: false, preload: false, resultTypes: ["violations"]}).then(({violations}) => violations
		.filter(({impact}) => impact != "minor").flatMap(({id, nodes}) => nodes.map(({html}) => id + ": " + html.slice(0, 120))))`
	return Get(tab, chromedp.Evaluate[[]string](run, chromedp.EvalAwaitPromise))
}
