// Package window groups events by key and time.
package window

import (
	"time"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// Bounds are the times from Start up to, but not including, End.
type Bounds struct{ Start, End eventtime.Time }

// Tumbling cuts time into windows of one size, counted from 1970.
type Tumbling time.Duration

// At returns the window that holds t.
func (size Tumbling) At(t eventtime.Time) Bounds {
	into := time.Duration(t) % time.Duration(size)
	if into < 0 {
		into += time.Duration(size)
	}
	return Bounds{t.Add(-into), t.Add(time.Duration(size) - into)}
}
