package observed

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

var picture = flag.String("picture", "", "where to save the README's picture of the page, which takes over a minute")

func TestPicture(t *testing.T) {
	if *picture == "" {
		t.Skip("there is no -picture")
	}
	s := newShop(t, "checkpoint.min_pause=1s")
	began, random := time.Now(), rand.New(rand.NewPCG(1, 2))
	categories := []string{"books", "games", "garden", "kitchen", "music", "shoes", "toys"}
	s.trade(func(partition int, o Order) {
		elapsed := time.Since(began).Seconds()
		for i := range int64(120 + 40*math.Sin(elapsed/9) + 20*math.Sin(elapsed/2.5)) {
			o := Order{ID: o.ID*1000 + i, Category: categories[random.IntN(len(categories))], Amount: random.Int64N(9000), At: o.At}
			s.send("orders", partition, o)
			if silent := partition == 2 && elapsed > 60; !silent && random.IntN(10) > 0 {
				s.pay(partition, o)
			}
		}
	})
	s.start()
	time.Sleep(75 * time.Second)
	s.diagnosed("payments partition 2", "silent-partition", "producer")
	s.do(chromedp.EmulateViewport(1280, evaluate[int64](s.browser, `Math.round(document.querySelector("#charts").getBoundingClientRect().bottom) + 15`), chromedp.EmulateScale(1.5)))
	s.photograph(chromedp.CaptureScreenshot(), *picture)
	s.keep("whole")
}
