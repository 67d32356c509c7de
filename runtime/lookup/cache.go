package lookup

import (
	"strings"
	"time"
)

// cacheWeight is how many results with small keys a cache holds. Past it, the oldest go first.
const cacheWeight = 250_000

// A cache finds a key's open call, or its recent result. One with no life holds nothing.
type cache[T any] struct {
	life    time.Duration
	calls   map[string]*call[T]
	results ring[*call[T]] // oldest first
	weight  int
}

func (c *cache[T]) find(key string, now time.Time) *call[T] {
	found := c.calls[key]
	if found != nil && found.done && !c.isFresh(found, now) {
		return nil
	}
	return found
}

// isFresh is also false after the clock has been set back, since the result's age is then unknown.
func (c *cache[T]) isFresh(result *call[T], now time.Time) bool {
	age := now.Sub(result.at)
	return age >= 0 && age < c.life
}

// begin offers a new call to the other events of its key.
func (c *cache[T]) begin(key string, started *call[T]) {
	if c.life > 0 {
		started.key = strings.Clone(key)
		c.calls[started.key] = started
	}
}

// settle keeps a finished call, unless it has failed.
func (c *cache[T]) settle(finished *call[T], now time.Time) {
	if c.life == 0 || finished.err != nil {
		c.forget(finished)
		return
	}
	finished.at, c.calls[finished.key] = now, finished
	c.results.push(finished)
	c.weight += weight(len(finished.key))
}

// sweep frees the results that are stale or too many.
func (c *cache[T]) sweep(now time.Time) {
	for c.results.len() > 0 && (c.weight > cacheWeight || !c.isFresh(*c.results.at(c.results.first), now)) {
		oldest := c.results.pop()
		c.weight -= weight(len(oldest.key))
		c.forget(oldest)
	}
}

func (c *cache[T]) forget(old *call[T]) {
	if c.calls[old.key] == old {
		delete(c.calls, old.key)
	}
}
