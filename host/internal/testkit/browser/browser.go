// Package browser drives a real Chromium or Firefox for tests.
package browser

import (
	"context"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/spanseal/spanseal/host/internal/testkit"
)

// Tab is one tab of a headless Chromium. Its methods fail the test on an error.
type Tab struct {
	t testing.TB
	// Context is for chromedp's own functions.
	Context context.Context
}

// Open starts the chromium on PATH, until the test ends.
func Open(t testing.TB) *Tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testkit.Tool(t, "chromium")),
		// Chromium refuses to start its sandbox as root.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, flag := range []string{"disable-background-networking", "disable-component-update", "disable-sync", "no-first-run", "disable-quic"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	tab := &Tab{t, ctx}
	tab.Do()
	return tab
}

// Do performs actions, such as [chromedp.Navigate].
func (tab *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	if err := chromedp.Do(tab.Context, actions...); err != nil {
		tab.t.Fatal(err)
	}
}

// Get performs an action that has a result.
func Get[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	result, err := chromedp.Run(tab.Context, action)
	if err != nil {
		tab.t.Fatal(err)
	}
	return result
}

// Eval returns the value of a JavaScript expression, whatever the page's policy.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	return Get(tab, chromedp.Evaluate[T](expression))
}
