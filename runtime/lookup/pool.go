package lookup

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

// A call is all the attempts to get one result.
type call[T any] struct {
	// These are the pool's until it gives the call back.
	body     []byte
	attempts int
	result   T
	err      error

	// These are the worker's.
	done      bool
	followers []int // the other events that wait for it
	key       string
	at        time.Time // when it was done
}

// A pool makes calls in order, on at most Concurrency goroutines, which last only while there is work.
// It goes by the machine's clock, since it waits for the real world even in a test.
type pool[T any] struct {
	port      *engine.Port
	options   Options
	invoke    func(context.Context, []byte) (T, error)
	abandoned atomic.Int64 // attempts that have not returned long after their timeout

	mu       sync.Mutex
	waiting  ring[*call[T]]
	finished []*call[T]
	serving  int
}

const (
	// grace is how long an attempt keeps its place after its timeout, for the function to notice.
	grace = 100 * time.Millisecond
	// abandonedLimit is how many attempts may be left running before no more are started.
	abandonedLimit = 1024
)

func (p *pool[T]) start(calls []*call[T]) {
	if len(calls) == 0 {
		return
	}
	p.port.BeginCalls(len(calls))
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range calls {
		p.waiting.push(c)
	}
	for ; p.serving < p.options.Concurrency && p.waiting.len() > 0; p.serving++ {
		go p.serve(p.waiting.pop())
	}
}

// collect returns the calls that have finished, in exchange for an empty list.
func (p *pool[T]) collect(empty []*call[T]) (finished []*call[T]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	finished, p.finished = p.finished, empty
	return finished
}

// serve makes attempts until no call waits or the job has stopped.
func (p *pool[T]) serve(c *call[T]) {
	for c != nil && p.port.Context().Err() == nil && p.attempt(c) {
		c = p.next(c)
	}
}

// attempt tries a call once. If the function does not return in time, another goroutine carries on, and this one reports false.
func (p *pool[T]) attempt(c *call[T]) bool {
	if c.attempts++; p.abandoned.Load() >= abandonedLimit {
		c.err = fmt.Errorf("%d earlier calls have timed out and still not returned; the function must return when its context is done", abandonedLimit)
		return true
	}
	body := c.body
	ctx, cancel := context.WithTimeout(p.port.Context(), p.options.Timeout)
	defer cancel()
	watchdog := time.AfterFunc(max(p.options.Timeout, p.options.Timeout+grace), func() { // the sum may overflow
		p.abandoned.Add(1)
		c.err = p.timedOut()
		p.serve(p.next(c))
	})
	result, err := p.guard(ctx, body)
	if !watchdog.Stop() {
		if p.abandoned.Add(-1); isPanic(err) {
			p.port.Log().Error("a lookup that had timed out has panicked", "stream", p.port.Name(), "error", err)
		}
		return false
	}
	switch {
	case ctx.Err() == nil || isPanic(err):
	case err == nil:
		err = p.timedOut()
	default:
		err = fmt.Errorf("%w: %w", p.timedOut(), err)
	}
	c.result, c.err = result, err
	return true
}

func (p *pool[T]) timedOut() error {
	return fmt.Errorf("no answer within the timeout of %s", p.options.Timeout)
}

type panicError struct{ error }

func isPanic(err error) bool {
	_, ok := err.(panicError) //nolint:errorlint // it is never wrapped, and the user's Unwrap could panic
	return ok
}

func (p *pool[T]) guard(ctx context.Context, body []byte) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicError{fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())}
		}
	}()
	return p.invoke(ctx, body)
}

// next returns the call to try after an attempt at c, which may be c again, or nil.
func (p *pool[T]) next(c *call[T]) *call[T] {
	ctx := p.port.Context()
	switch {
	case ctx.Err() != nil: // it is no failure of the event's, which stays open
		return nil
	case c.err == nil || isPanic(c.err):
	case c.attempts <= p.options.Retries:
		backoff.Wait(ctx, c.attempts) // in its place, so that a service that is down gets fewer calls
		return c
	default:
		c.err = fmt.Errorf("the lookup failed on attempt %d of %[1]d: %w", c.attempts, c.err)
	}
	defer p.port.EndCall()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.finished = append(p.finished, c); p.waiting.len() > 0 {
		return p.waiting.pop()
	}
	p.serving--
	return nil
}
