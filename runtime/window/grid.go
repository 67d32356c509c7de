package window

import (
	"time"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// Grid describes a step's fixed windows to a backfill, which plans before any operator exists.
func Grid(shape Shape, lateness time.Duration) engine.Grid { return grid{shape, lateness} }

type grid struct {
	Shape
	lateness time.Duration
}

func (g grid) Lateness() time.Duration { return g.lateness }

func (g grid) Soonest(t eventtime.Time) engine.Span { return engine.Span(g.place(t).first) }

func (g grid) Within(span engine.Span) (first, last engine.Span, ok bool) {
	first = g.Soonest(g.place(span.Start - 1).lastEnd)
	if first.End > span.End {
		return first, last, false
	}
	at := g.place(span.End)
	for at.first.End > span.End {
		at = g.place(at.pane.Start - 1)
	}
	return first, engine.Span(at.first), true
}
