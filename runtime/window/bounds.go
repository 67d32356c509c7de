// Package window groups events by key and time.
package window

import (
	"time"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// Bounds are the times from Start up to, but not including, End.
type Bounds struct{ Start, End eventtime.Time }

// A Shape lays fixed windows over time.
type Shape interface {
	// place says which windows hold t. All times of its pane lie in the same ones.
	place(t eventtime.Time) place
}

type place struct {
	pane    Bounds
	first   Bounds // the window that ends soonest
	lastEnd eventtime.Time
}

// floor returns the step of a grid that holds t. The grid has a line at offset.
func floor(t eventtime.Time, step, offset time.Duration) Bounds {
	into := modulo(modulo(time.Duration(t), step)-modulo(offset, step), step)
	return Bounds{t.Add(-into), t.Add(step - into)}
}

func modulo(d, step time.Duration) time.Duration {
	if d %= step; d < 0 {
		return d + step
	}
	return d
}

// Tumbling windows follow each other, counted from 1970 plus Offset.
type Tumbling struct{ Size, Offset time.Duration }

func (s Tumbling) place(t eventtime.Time) place {
	window := floor(t, s.Size, s.Offset)
	return place{window, window, window.End}
}
