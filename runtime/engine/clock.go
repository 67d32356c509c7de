package engine

import (
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A Clock is the engine's only source of wall time.
type Clock interface {
	Now() time.Time
	After(d time.Duration) <-chan time.Time
}

// SystemClock is the machine's clock.
type SystemClock struct{}

// Now returns the time.
func (SystemClock) Now() time.Time { return time.Now() }

// After fires once d has passed.
func (SystemClock) After(d time.Duration) <-chan time.Time { return time.After(d) }

func (r *Run) tickInterval() time.Duration {
	interval := time.Second
	for _, s := range r.sources {
		w := s.settings.Watermark
		if interval = min(interval, w.Interval); w.Alignment != nil {
			interval = min(interval, w.Alignment.UpdateInterval)
		}
	}
	for _, l := range r.links {
		if l.Early > 0 {
			interval = min(interval, l.Early)
		}
	}
	return interval
}

// Tick does all that depends on the clock. It only ever raises a partition's watermark at its reader,
// so the steps downstream need no notion of idleness. No worker may be stepping.
func (r *Run) Tick() error {
	now := r.Clock.Now()
	for _, s := range r.sources {
		if !s.Table {
			s.findIdle(now)
			s.raiseFloor(eventtime.FromTime(now))
		}
	}
	if r.align(); r.hasNews() {
		r.haveRowsWait()
	}
	for _, w := range r.workers {
		if slices.ContainsFunc(w.feeds, func(f *feed) bool { return f.moved }) {
			w.wakeup.Raise()
		}
	}
	if err := r.tickHolders(now); err != nil {
		return err
	}
	r.reporter.warn(r, false)
	defer r.observeIfDue(now)
	return r.showOpenWindows(now)
}

// findIdle marks the partitions that the broker has confirmed to be at their end for all of idle_timeout.
func (s *source) findIdle(now time.Time) {
	// After an outage producers come back one by one. The first gives the others time, so that their backlog is not late.
	woke := s.woke || s.allIdle && slices.ContainsFunc(s.partitions, (*partition).isActive)
	wasIdle := s.allIdle
	s.woke, s.allIdle = false, (len(s.partitions) > 0 || s.peers != nil) && s.elsewhere.Idle
	for _, p := range s.partitions {
		if woke || p.isActive() || p.quietSince.After(now) {
			p.quietSince, p.hasRead = now, false
		}
		if idle := p.status == connector.CaughtUp && now.Sub(p.quietSince) >= s.settings.Watermark.IdleTimeout; idle != p.idle {
			p.idle, p.feed.moved = idle, true
			p.changed()
		}
		s.allIdle = s.allIdle && p.idle
	}
	if s.allIdle && !wasIdle {
		s.log.Info("all partitions are idle", "source", s.Name)
	}
}

func (p *partition) isActive() bool {
	return p.hasRead || p.status != connector.CaughtUp || p.ready.Load()
}

// raiseFloor keeps idle partitions from holding the watermark back.
func (s *source) raiseFloor(now eventtime.Time) {
	all := s.all()
	floor := min(all.Active, all.Highest)
	if w := s.settings.Watermark; s.Proctime {
		floor = now
	} else if s.allIdle && w.Quiet == "close" {
		floor = max(floor, now.Add(-s.bound()))
	}
	for _, p := range s.partitions {
		if (p.idle || s.Proctime) && p.w < floor {
			p.w, p.gap, p.feed.moved = floor, eventtime.Min, true
			p.changed()
			p.feed.worker.run.changed.Store(true)
		}
	}
}

// align pauses the partitions that are further than max_drift ahead of their group's slowest.
func (r *Run) align() {
	for _, s := range r.sources {
		group := s.settings.Watermark.Alignment
		if group == nil {
			continue
		}
		slowest := eventtime.Max
		for _, peer := range r.sources {
			if other := peer.settings.Watermark.Alignment; other != nil && !peer.Table && other.Group == group.Group {
				slowest = min(slowest, peer.all().Active)
			}
		}
		if limit := slowest.Add(group.MaxDrift); limit != s.limit {
			s.limit = limit
			r.wakeAll()
		}
	}
}

// showOpenWindows writes the rows of windows that have not fired: early ones when their period is over,
// and previews for databases when all input has gone quiet.
func (r *Run) showOpenWindows(now time.Time) error {
	if r.Batch {
		return nil
	}
	settled := false
	for _, l := range r.links {
		until, preview := eventtime.Max, l.Early == 0
		if preview {
			if until = eventtime.FromTime(now); !l.Previewed || !r.hasDatabase() || !r.isQuiet(l) {
				continue
			}
		} else if since := now.Sub(l.shownAt); since < l.Early-r.tickInterval()/2 && since >= 0 {
			continue
		}
		if !settled {
			if err := r.settle(); err != nil {
				return err
			}
		}
		l.shownAt, settled = now, true
		for _, w := range r.workers {
			p := w.ports[l.index]
			if err := w.guard(func() { p.enter(); p.operator.(Windowed).ShowOpen(until, preview); w.flushOutlets() }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Run) hasDatabase() bool {
	return slices.ContainsFunc(r.sinks, func(s *sink) bool { return s.traits.Database })
}

// isQuiet reports whether every partition that feeds a step is idle.
func (r *Run) isQuiet(l *link) bool {
	p := r.workers[0].ports[l.index]
	return !slices.ContainsFunc(p.feeds, func(f *feed) bool { return !f.source.allIdle && !f.source.Table }) &&
		!slices.ContainsFunc(p.upstream, func(up *Port) bool { return !r.isQuiet(up.link) })
}
