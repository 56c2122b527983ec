// Package browsertest drives Chromium for tests.
package browsertest

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// patience is only ever used up by a failure.
const patience = 90 * time.Second

// unanswered is how htmx logs a request that failed or was given up, as one is when a newer search overtakes it.
var unanswered = regexp.MustCompile(`^error: htmx:(afterRequest|sendAbort|sendError),`)

// Browser is one tab.
type Browser struct {
	t   *testing.T
	ctx context.Context
}

func findChromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require.NotEqual(t, "1", os.Getenv("ENTREPOT_TEST_REQUIRE_SERVERS"), "Chromium is not on PATH")
	t.Skip("Chromium is not on PATH")
	return ""
}

// Start starts a browser that ends with the test, which then fails if any page had a script error or broke its
// content security policy. Without Chromium the test is skipped, or fails if ENTREPOT_TEST_REQUIRE_SERVERS is 1.
func Start(t *testing.T) *Browser {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(findChromium(t)), chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("accept-lang", "en"),
	})
	for _, flag := range []string{"disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "disable-gpu", "no-first-run"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	require.NoError(t, chromedp.Do(ctx))

	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			// The browser also logs each refused request, which is no fault of the page. A missing asset is.
			refusal := message.Source == "network" && !strings.Contains(message.URL, "/assets/") || unanswered.MatchString(message.String())
			if err == nil && !refusal && (message.IsException() || message.Type == chromedp.ConsoleError) {
				t.Errorf("%s: %s", message.URL, message)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); <-read })
	return &Browser{t, ctx}
}

// Do takes some steps.
func (b *Browser) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

// Open goes to a URL.
func (b *Browser) Open(url string) { b.t.Helper(); b.Do(chromedp.Navigate(url)) }

// Until waits for a script to give a true value, through any change of page.
func (b *Browser) Until(script string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(25 * time.Millisecond) {
		if holds, _ := chromedp.Run(ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(`+script+`)`)); holds {
			return
		}
	}
	require.FailNow(b.t, "gave up waiting", "for %s on this page:\n%s", script, b.Text("body"))
}

// showing is a script that gives the first visible element which a selector finds and whose text holds some text.
func showing(selector, text string) string {
	arguments, _ := json.Marshal([]string{selector, text})
	return `(([selector, text]) => [...document.querySelectorAll(selector)].find(
		(e) => e.checkVisibility() && !e.disabled && e.innerText.replace(/\s+/g, " ").includes(text)))(` + string(arguments) + `)`
}

// See waits for an element to show some text.
func (b *Browser) See(selector, text string) { b.t.Helper(); b.Until(showing(selector, text)) }

// Press clicks where an element shows some text, once one does. A live page may replace the element meanwhile.
func (b *Browser) Press(selector, text string) {
	b.t.Helper()
	b.See(selector, text)
	middle := evaluate[[2]float64](b, `((e) => {
		e.scrollIntoView({ block: "nearest" });
		const { x, y, width, height } = e.getClientRects()[0];
		return [x + width / 2, y + height / 2];
	})(`+showing(selector, text)+`)`)
	b.Do(chromedp.MouseClickXY(middle[0], middle[1]))
}

// Type presses keys in an element.
func (b *Browser) Type(selector, keys string) {
	b.t.Helper()
	b.See(selector, "")
	b.Do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// Keys presses keys wherever the focus is.
func (b *Browser) Keys(keys string) { b.t.Helper(); b.Do(chromedp.KeyEvent(keys)) }

// Text returns what an element shows.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, showing(selector, "")+".innerText")
}

func evaluate[T any](b *Browser, script string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](script))
	require.NoError(b.t, err)
	return value
}
