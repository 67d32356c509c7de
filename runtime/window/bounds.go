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

// overlaps reports whether the pane is anything but one whole window.
func (p *place) overlaps() bool { return p.first != p.pane || p.first.End != p.lastEnd }

// floor returns the step of a grid that holds t. The grid has a line at offset.
func floor(t eventtime.Time, step, offset time.Duration) Bounds {
	past := since(t, step, offset)
	return Bounds{t.Add(-past), t.Add(step - past)}
}

// since returns how far t is past the last line of a grid.
func since(t eventtime.Time, step, offset time.Duration) time.Duration {
	return modulo(modulo(time.Duration(t), step)-modulo(offset, step), step)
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

// Sliding windows of one Size start at every multiple of Every, plus Offset.
type Sliding struct{ Size, Every, Offset time.Duration }

// Panes are cut wherever a window starts or ends, so there are at most two for each step.
func (s Sliding) place(t eventtime.Time) place {
	sinceStart := since(t, s.Every, s.Offset)
	sinceEnd := modulo(sinceStart-s.Size%s.Every, s.Every)
	toEnd := s.Every - sinceEnd
	return place{
		pane:    Bounds{t.Add(-min(sinceStart, sinceEnd)), t.Add(min(s.Every-sinceStart, toEnd))},
		first:   Bounds{t.Add(toEnd - s.Size), t.Add(toEnd)},
		lastEnd: t.Add(s.Size - sinceStart),
	}
}

// Cumulative windows share the start of a tumbling one, and end at each Every within it.
type Cumulative struct{ Size, Every, Offset time.Duration }

func (s Cumulative) place(t eventtime.Time) place {
	period, pane := floor(t, s.Size, s.Offset), floor(t, s.Every, s.Offset)
	return place{pane, Bounds{period.Start, pane.End}, period.End}
}
