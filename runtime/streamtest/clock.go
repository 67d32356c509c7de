package streamtest

import (
	"sync"
	"time"
)

// A clock moves only when the test says so. A lookup's calls read it from their own goroutines.
type clock struct {
	mu  sync.Mutex
	now time.Time
}

func (c *clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// After fires at once: the test waits for whatever asks, so it could never move the clock that far.
func (c *clock) After(d time.Duration) <-chan time.Time {
	fired := make(chan time.Time, 1)
	fired <- c.Now().Add(d)
	return fired
}

func (c *clock) add(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(d)
}
