package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A Span is the times from Start up to, but not including, End.
type Span struct{ Start, End eventtime.Time }

func (s Span) holds(t eventtime.Time) bool { return s.Start <= t && t < s.End }

// A Grid says where a step's fixed windows lie.
type Grid interface {
	// Soonest returns the first window that ends after t.
	Soonest(t eventtime.Time) Span
	// Within returns the first and last of the windows that lie whole in a span, if any does.
	Within(span Span) (first, last Span, ok bool)
	Lateness() time.Duration
}

// An Excerpt is the part of a source that a backfill needs.
type Excerpt struct {
	Span
	// The input must show that it goes back to the start, and that it has passed the end.
	ProveStart, ProveEnd bool

	mu               sync.Mutex
	ended            map[*partition]bool
	earliest, passed eventtime.Time // the least event time and the highest watermark of those
}

// Unused reports whether a backfill does without the step, which then need not take its rows.
func (p *Port) Unused() bool { return p.link.Unused }

// excerpts reports whether the source's events at t are wanted.
func (p *partition) excerpts(t eventtime.Time) bool {
	e := p.feed.source.Excerpt
	if e == nil {
		return true
	}
	p.earliest = min(p.earliest, t)
	return e.holds(t)
}

// end notes that a partition is read. For the last one, before any window can fire, it judges whether the input covers the span.
func (e *Excerpt) end(p *partition) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := p.feed.source
	if e.ended == nil {
		e.ended, e.earliest, e.passed = map[*partition]bool{}, eventtime.Max, eventtime.Min
	}
	e.ended[p], e.earliest, e.passed = true, min(e.earliest, p.earliest), max(e.passed, p.w)
	if s.isManual() {
		e.passed = max(e.passed, p.latest)
	}
	switch missed := eventtime.Time(s.incomplete.Load()); {
	case len(e.ended) < len(s.partitions):
	case missed >= e.Start:
		return fmt.Errorf("the windows need its events from %s, but those up to %s may be gone.\nGive a later --from, or read an archive with --in %s=GLOB", e.Start, missed, s.Name)
	case e.ProveEnd && e.earliest == eventtime.Max:
		return fmt.Errorf("it has no event from %s on, so the backfill would only delete rows.\nCheck the range and the input, or if that is right, add --complete %s", e.Start, s.Name)
	case e.ProveEnd && e.passed < e.End:
		return fmt.Errorf("the windows need its events up to %s, but its watermark ends at %s, so they may be partial.\n"+
			"Give an earlier --to or add the input that follows, or if no event is missing, add --complete %s", e.End, e.passed, s.Name)
	case e.ProveStart && e.earliest > e.Start:
		return fmt.Errorf("the windows need its events from %s, but the earliest is at %s, so they may be partial.\n"+
			"Give a later --from or add the files before, or if no event is missing, add --complete %s", e.Start, e.earliest, s.Name)
	}
	return nil
}

// Sweep ends a backfill whose rows have all been written, by deleting the rows of its windows that it has not made again.
func (r *Run) Sweep(ctx context.Context) error {
	if !r.Finished() {
		return errors.New("the backfill was stopped, and may have replaced only some rows; run it again")
	}
	for _, s := range r.sinks {
		sweeper, can := s.writer.(connector.Sweeper)
		switch {
		case s.Replaced == nil || s.writer == nil:
		case !can:
			r.Log.Warn("the sink cannot find its rows by window, so those that no longer exist stay", "sink", s.Name)
		default:
			deleted, err := sweeper.Sweep(ctx)
			if err != nil {
				return s.blame(fmt.Errorf("its rows are written, but those that no longer exist are not all deleted: %w\nRun the backfill again", err))
			}
			r.Log.Info("deleted the rows that no longer exist", "sink", s.Name, "rows", deleted)
		}
	}
	return nil
}
