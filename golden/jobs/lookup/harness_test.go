package lookup

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

func serving(ctx context.Context, s service) context.Context {
	return context.WithValue(ctx, serviceKey{}, s)
}

func line(v any) string {
	text, _ := json.Marshal(v) // plain data cannot fail
	return string(text)
}

// A harness is a live job in a synctest bubble, where timeouts and back-offs take no real time.
type harness struct {
	*sim.Script
	serve service

	mu            sync.Mutex
	calls         map[int64]int // by order
	open, busiest int
	sent          int64
}

func script(t *testing.T, serve service, test func(*harness)) {
	synctest.Test(t, func(t *testing.T) {
		h := &harness{Script: sim.NewScript(t, NewLookupJob()), serve: serve, calls: map[int64]int{}}
		h.Whole = true
		h.restart(2)
		test(h)
		h.stop()
		time.Sleep(24 * time.Hour) // for functions that ignore their context
	})
}

func (h *harness) count(ctx context.Context, o *Order) error {
	h.mu.Lock()
	h.calls[o.ID]++
	h.open++
	h.busiest = max(h.busiest, h.open)
	serve := h.serve
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.open--
	}()
	return serve(ctx, o)
}

func (h *harness) stop() {
	if h.Live != nil {
		h.check(h.Live.Close())
		h.Live = nil
	}
	synctest.Wait()
}

func (h *harness) reopen(parallelism int) (err error) {
	h.stop()
	h.Job.Options.Parallelism = parallelism
	h.Live, err = h.Job.Open(serving(h.Context(), h.count))
	return err
}

func (h *harness) restart(parallelism int) { h.check(h.reopen(parallelism)) }

func (h *harness) check(err error) {
	if h.Helper(); err != nil {
		h.Fatal(err)
	}
}

// send adds an order for each user. Their IDs are their offsets.
func (h *harness) send(via string, users ...string) {
	for _, user := range users {
		h.Partition("orders", 0).Add(line(Order{ID: h.sent, User: user, Via: via, T: 5}))
		h.sent++
	}
}

// step lets the job and its calls do all that they can while no time passes.
func (h *harness) step() error {
	for again := true; again; {
		again = false
		synctest.Wait()
		for _, worker := range h.Live.Workers() {
			busy, err := worker.Step()
			if err != nil {
				return err
			}
			again = again || busy
		}
	}
	return nil
}

// finish also waits for every call.
func (h *harness) finish() error {
	for {
		if err := h.step(); err != nil || !h.Live.Await(h.Context()) {
			return err
		}
	}
}

func (h *harness) want(sink string, ids ...int64) {
	h.Helper()
	var got []int64
	for _, row := range sim.Rows[Enriched](h.Script, sink) {
		got = append(got, row.ID)
	}
	if diff := cmp.Diff(ids, got); diff != "" {
		h.Errorf("%s (-want +got):\n%s", sink, diff)
	}
}

func (h *harness) wantCalls(calls map[int64]int) {
	if h.Helper(); !cmp.Equal(calls, h.calls, cmpopts.EquateEmpty()) {
		h.Errorf("calls by order (-want +got):\n%s", cmp.Diff(calls, h.calls))
	}
}

func (h *harness) wantText(text string, parts ...string) {
	h.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			h.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (h *harness) wantError(err error, parts ...string) {
	if h.Helper(); err == nil {
		h.Fatal("the job went on")
	}
	h.wantText(err.Error(), parts...)
}

func upTo(n int64) (ids []int64) {
	for id := range n {
		ids = append(ids, id)
	}
	return ids
}
