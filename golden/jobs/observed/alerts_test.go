package observed

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// A pager is a webhook that notes each alert's changes.
type pager struct {
	mu  sync.Mutex
	got map[string][]string
}

func (p *pager) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	var notice struct{ Alert, Status string }
	_ = json.NewDecoder(r.Body).Decode(&notice) // a broken one shows as an alert with no name
	p.mu.Lock()
	defer p.mu.Unlock()
	p.got[notice.Alert] = append(p.got[notice.Alert], notice.Status)
}

func (p *pager) await(t *testing.T, status string, alerts ...string) {
	t.Helper()
	for deadline := time.Now().Add(patience); len(alerts) > 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%v are not %s", alerts, status)
		}
		p.mu.Lock()
		alerts = slices.DeleteFunc(alerts, func(alert string) bool { return slices.Contains(p.got[alert], status) })
		p.mu.Unlock()
	}
}

func TestEveryAlertReachesTheWebhookAsItStartsAndEnds(t *testing.T) {
	p := &pager{got: map[string][]string{}}
	hook := httptest.NewServer(p)
	t.Cleanup(hook.Close)
	s := newShop(t, "alerts.webhook="+hook.URL, "alerts.lag=3s", "alerts.sink_stale=4s", "alerts.late=20%",
		"checkpoint.timeout=1s", "checkpoint.tolerable_failures=1000")
	store := &stalledStore{Store: s.job.Options.Store}
	s.job.Options.Store = store

	// The first window blocks its sink, while most orders are half an hour old.
	var mended atomic.Bool
	blocked := make(chan struct{})
	unblock := sync.OnceFunc(func() { close(blocked) })
	defer unblock()
	s.job.Sinks.Planning.OnRow(func(Total, time.Time) error { <-blocked; return nil })
	for partition := range partitions {
		s.sell(partition, Order{ID: int64(-partition), At: time.Now().Add(-time.Minute)})
	}
	s.trade(func(partition int, o Order) {
		copies := 1
		if mended.Load() {
			copies = 20
		} else if o.ID%4 != 0 {
			o.At = o.At.Add(-30 * time.Minute)
		}
		for range copies {
			s.sell(partition, o)
		}
	})
	s.start()
	p.await(t, "firing", "lag")
	store.gate.Lock()
	mend := sync.OnceFunc(store.gate.Unlock)
	defer mend()
	unblock()
	p.await(t, "firing", "checkpoint_failures", "sink_stale", "skew", "late")

	var printed, failure strings.Builder
	if NewShopJob().Command(t.Context(), []string{"status", "--http", s.job.Options.HTTP}, &printed, &failure) != 0 || !strings.Contains(printed.String(), "ALERT sink_stale") {
		t.Errorf("status prints %s%s", &printed, &failure)
	}

	mend()
	mended.Store(true)
	all := []string{"lag", "checkpoint_failures", "sink_stale", "skew", "late"}
	p.await(t, "resolved", slices.Clone(all)...)
	s.stop()
	for _, alert := range all { // on a slow machine one may really start again
		got := p.got[alert]
		if diff := cmp.Diff(slices.Repeat([]string{"firing", "resolved"}, len(got))[:len(got)], got); diff != "" {
			t.Errorf("%s: %s", alert, diff)
		}
	}
}
