package observed

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/streamgen/streamgen/runtime/ops/page"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

// show opens the page on made-up reports, for what a small job cannot give.
func show(t *testing.T, report func(*http.Request) status.Report) (*browser, string) {
	b, routes := newBrowser(t), http.NewServeMux()
	routes.Handle("/", page.Handler())
	routes.HandleFunc("/status", func(w http.ResponseWriter, r *http.Request) { _ = json.NewEncoder(w).Encode(report(r)) })
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	b.open(server.URL)
	return b, server.URL
}

// largeJob has 30 nodes, joined at random, and 256 partitions of which one is unreachable.
func largeJob() status.Report {
	random, now := rand.New(rand.NewPCG(1, 2)), time.Now()
	r := status.Report{Job: "large", Phase: status.Running, Started: now.Add(-time.Hour), At: now, Bounded: true}
	var names []string
	for i := range 30 {
		node := status.Node{
			Name: fmt.Sprint("node_", i), Kind: "kafka", Rate: math.Pow(10, 7*random.Float64()), Load: random.Float64(),
			Pressure: []status.Pressure{status.OK, status.OK, status.Low, status.High}[random.IntN(4)],
		}
		if i < 4 {
			r.Sources, names = append(r.Sources, status.Source{Node: node}), append(names, node.Name)
			continue
		}
		for range 1 + random.IntN(2) {
			node.Inputs = append(node.Inputs, names[random.IntN(len(names))])
		}
		if i < 22 {
			node.Kind = "tumbling 1m"
			r.Steps, names = append(r.Steps, status.Step{Node: node}), append(names, node.Name)
		} else {
			r.Sinks = append(r.Sinks, status.Sink{Node: node})
		}
	}
	for i := range 256 {
		p := status.Partition{Name: fmt.Sprint("orders/", i), State: status.Reading, Watermark: now, Lag: 750, Done: 250, Size: 1000}
		r.Sources[0].Partitions = append(r.Sources[0].Partitions, p)
	}
	r.Sources[0].Partitions[200].State = status.Unreachable
	return r
}

func TestLargeJob(t *testing.T) {
	t.Parallel()
	b, _ := show(t, func(*http.Request) status.Report { return largeJob() })
	b.await("#source-node_0 tbody tr:first-child", `orders/200\s+unreachable`)
	b.await("#progress", `25% · 0 of 256 finished`)
	if n := len(b.texts(".node")); n != 30 {
		t.Errorf("the graph has %d nodes, want 30", n)
	}
	if clashes := evaluate[int](b, `{
		const boxes = [...document.querySelectorAll("foreignObject")].map(e => e.getBBox());
		const covered = p => boxes.filter(b => p.x > b.x + 1 && p.x < b.x + b.width - 1 && p.y > b.y && p.y < b.y + b.height).length;
		const along = e => Array.from({length: 30}, (_, i) => e.getPointAtLength(e.getTotalLength() * i / 30));
		[...[...document.querySelectorAll(".edge")].flatMap(along), ...boxes.map(b => ({x: b.x + 9, y: b.y}))].filter(covered).length
	}`); clashes > 0 {
		t.Errorf("nodes cover edges or each other in %d places", clashes)
	}
	b.keep("wide")

	dark := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, dark); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.EmulateViewport(375, 800))
	if width := evaluate[int](b, `document.documentElement.scrollWidth`); width > 375 {
		t.Errorf("the page is %d wide on a screen of 375", width)
	}
	b.keep("narrow")
}

func TestSelectionSurvives(t *testing.T) {
	t.Parallel()
	var polls atomic.Int64
	b, _ := show(t, func(*http.Request) status.Report {
		n := polls.Add(1)
		sink := status.Sink{Samples: []status.Sample{{Text: fmt.Sprint("row ", n)}}}
		return status.Report{Phase: status.Running, Summary: fmt.Sprint(n), Sources: []status.Source{{}}, Sinks: []status.Sink{sink}}
	})
	b.await("#results pre", "row")
	selected := evaluate[string](b, `getSelection().selectAllChildren(document.querySelector("#results pre")); String(getSelection())`)
	later := polls.Add(1000) / 1000
	b.await("#summary", fmt.Sprintf(`^%d\d{3}$`, later))
	if got := evaluate[string](b, `String(getSelection())`); got != selected || got == "" {
		t.Errorf("the selection is %q, and was %q", got, selected)
	}
	evaluate[bool](b, `getSelection().empty(); true`)
	b.await("#results pre", `row \d{4}`)
}

func TestToken(t *testing.T) {
	t.Parallel()
	b, url := show(t, func(r *http.Request) status.Report {
		return status.Report{Phase: status.Running, Sources: []status.Source{{}}, Redacted: r.Header.Get("Authorization") != "Bearer a+b/c="}
	})
	b.await("#redacted", "#token=")
	b.open(url + "/?again#token=wrong")
	b.await("#redacted", "is not the job's")
	b.open(url + "/#token=a+b/c=")
	b.await("#results", "None so far")
}

func TestStarting(t *testing.T) {
	t.Parallel()
	b, _ := show(t, func(*http.Request) status.Report { return status.Report{Job: "shop", Phase: status.Starting} })
	b.await("#phase", "Starting")
	b.await("#summary", "starting")
}
