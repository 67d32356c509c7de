package observed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const patience = time.Minute

// A browser shows one page in headless Chromium. Its methods fail the test.
type browser struct {
	t   *testing.T
	ctx context.Context
}

var stopChromium = func() {}

// chromium is the one process that all tests share.
var chromium = sync.OnceValues(func() (context.Context, error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true))
		ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, leave := chromedp.NewContext(ctx)
		stopChromium = func() { leave(); stop() }
		return ctx, chromedp.Do(ctx)
	}
	return nil, exec.ErrNotFound
})

func TestMain(m *testing.M) {
	m.Run()
	stopChromium()
}

// newBrowser opens a blank page. Without Chromium it skips the test, unless that runs in CI.
func newBrowser(t *testing.T) *browser {
	parent, err := chromium()
	if parent == nil && os.Getenv("CI") == "" {
		t.Skip("there is no chromium on PATH")
	} else if err != nil {
		t.Fatalf("cannot start chromium: %v", err)
	}
	ctx, leave := chromedp.NewContext(parent)
	t.Cleanup(leave)
	b := &browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 900))
	return b
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) open(url string) { b.do(chromedp.Navigate(url)) }

func evaluate[T any](b *browser, format string, args ...any) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

// texts returns what a reader sees in each element that a selector matches.
func (b *browser) texts(selector string) []string {
	return evaluate[[]string](b, `[...document.querySelectorAll(%q)].map(e => e.innerText)`, selector)
}

// await waits for an element whose text matches a pattern.
func (b *browser) await(selector, pattern string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		for _, text := range b.texts(selector) {
			if regexp.MustCompile(pattern).MatchString(text) {
				return
			}
		}
	}
	b.keep("failure")
	b.t.Fatalf("no %s matches %q. The page says:\n%.3000s", selector, pattern, b.texts("body")[0])
}

// keep saves a picture of the whole page, which go test -artifacts leaves behind.
func (b *browser) keep(name string) {
	b.photograph(chromedp.FullScreenshot(100), filepath.Join(b.t.ArtifactDir(), name+".png"))
}

func (b *browser) photograph(camera chromedp.Action[[]byte], path string) {
	picture, err := chromedp.Run(b.ctx, camera)
	if err == nil {
		err = os.WriteFile(path, picture, 0o666)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}
