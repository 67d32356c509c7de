package engine

import (
	"fmt"
	"time"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A reporter logs late, invalid and failed records as counts, so that a flood of them does not flood the log.
type reporter struct {
	quietUntil time.Time
	reported   map[string]int64
}

const warnInterval = 10 * time.Second

// warn logs the counts that have grown, unless it has just done so and this is not the last chance.
func (p *reporter) warn(r *Run, last bool) {
	now := r.Clock.Now()
	if !last && now.Before(p.quietUntil) {
		return
	}
	if p.reported == nil {
		p.reported = map[string]int64{}
	}
	grown := func(name string, total int64, message string, details ...any) {
		if total > p.reported[name] {
			r.Log.Warn(message, append([]any{"stream", name, "new", total - p.reported[name], "total", total}, details...)...)
			p.reported[name], p.quietUntil = total, now.Add(warnInterval)
		}
	}
	for _, s := range r.sources {
		grown(s.Name+".invalid", s.quality.Invalid-s.quality.invalidBefore, "invalid records", "latest", s.quality.lastInvalid)
		p.doubtUnit(r, s)
	}
	for i, l := range r.links {
		var late int64
		for _, w := range r.workers {
			port := w.ports[i]
			if late += port.late; port.failed > 0 { // on one worker at most
				grown(l.Name+".failed", port.failed, "skipped events whose lookup failed", "latest", port.describeFailure())
			}
		}
		grown(l.Name+".late", late, "late events; a larger watermark bound would take them")
		p.firstWindow(r, r.workers[0].ports[i])
	}
}

func (p *Port) describeFailure() string {
	if from := p.worker.run.partitionOf(p.lastFailed); from != nil {
		return fmt.Sprintf("%s: %v", from.locate(p.lastFailed.Seq), p.lastFailure)
	}
	return p.lastFailure.Error()
}

// firstWindow says where a step that has missed some of its input will start to write.
func (p *reporter) firstWindow(r *Run, port *Port) {
	windowed, ok := port.operator.(Windowed)
	if !ok {
		return
	}
	start, missing := eventtime.Min, eventtime.Min
	if missed := port.Missed(); missed != eventtime.Min {
		start, missing = windowed.Whole(missed)
	}
	// At the start of a run, what lies behind the watermark is old news.
	if last, running := p.reported[port.link.Name]; running && last != int64(start) || !running && missing > port.Done() {
		r.Log.Warn("windows that may lack earlier events are not written", "stream", port.link.Name, "first_window_start", start)
	}
	p.reported[port.link.Name] = int64(start)
}

// doubtUnit warns once of times in January 1970, which is where present-day seconds land when read as milliseconds.
func (p *reporter) doubtUnit(r *Run, s *source) {
	const day = eventtime.Time(24 * time.Hour)
	for _, part := range s.partitions {
		if part.w > 10*day && part.w < 31*day && p.reported[s.Name] == 0 {
			r.Log.Warn("event times are in January 1970; if they should not be, the time field's unit is too fine", "source", s.Name, "watermark", part.w)
			p.reported[s.Name] = 1
		}
	}
}

func (p *reporter) summarize(r *Run) {
	p.warn(r, true)
	for _, s := range r.sources {
		q := &s.quality
		r.Log.Info("read", "source", s.Name, "events", q.Valid, "invalid", q.Invalid, "blank", q.Blank)
	}
	for _, def := range r.graph.Sinks {
		var rows int64
		for _, w := range r.workers {
			for _, o := range w.outlets {
				if o.sink.Name == def.Name {
					rows += o.rows
				}
			}
		}
		if def.Only == nil || *def.Only != (Span{}) { // else a backfill has left it out
			r.Log.Info("wrote", "sink", def.Name, "rows", rows)
		}
	}
}
