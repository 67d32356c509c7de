package engine

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/internal/wake"
)

// calls keeps track of the work that operators do off the workers.
type calls struct {
	ctx    context.Context // ends when the run stops
	cancel context.CancelFunc

	mu       sync.Mutex
	inFlight int
	ended    wake.Signal
}

// newCalls keeps the values of ctx, but not its end: a run outlives the context that it was opened with.
func newCalls(ctx context.Context) *calls {
	c := &calls{ended: wake.New()}
	c.ctx, c.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return c
}

// isIdle reports whether no call is in flight, and none has finished since the last Await.
func (c *calls) isIdle() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.inFlight == 0 && len(c.ended) == 0
}

// Await blocks until a call in flight has finished, unless one has since the last Await. It reports false if none
// is in flight, or ctx is done. It is for a run that is not on goroutines, when no worker is busy.
func (r *Run) Await(ctx context.Context) bool {
	c := r.calls
	if c.isIdle() {
		return false
	}
	select {
	case <-c.ended:
		return true
	case <-c.ctx.Done():
	case <-ctx.Done():
	}
	return false
}

// Context returns the context for calls, which ends when the run stops. Any goroutine may ask.
func (p *Port) Context() context.Context { return p.worker.run.calls.ctx }

// Log returns the run's log. Any goroutine may ask.
func (p *Port) Log() *slog.Logger { return p.worker.run.Log }

// Now returns the time on the run's clock.
func (p *Port) Now() time.Time { return p.worker.run.Clock.Now() }

// BeginCalls counts calls that other goroutines are about to make.
func (p *Port) BeginCalls(n int) {
	c := p.worker.run.calls
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inFlight += n
}

// EndCall is for the goroutine that has finished a call. It wakes the operator.
func (p *Port) EndCall() {
	p.Wake()
	c := p.worker.run.calls
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inFlight--
	c.ended.Raise()
}
