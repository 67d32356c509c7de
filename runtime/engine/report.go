package engine

import "time"

// A reporter logs late and invalid records as counts, so that a flood of them does not flood the log.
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
		grown(s.Name+".invalid", s.quality.invalid, "invalid records", "latest", s.quality.lastInvalid)
	}
	for i, l := range r.links {
		var late int64
		for _, w := range r.workers {
			late += w.ports[i].late
		}
		grown(l.Name+".late", late, "late events; a larger watermark bound would take them")
	}
}

func (p *reporter) summarize(r *Run) {
	p.warn(r, true)
	for _, s := range r.sources {
		q := &s.quality
		r.Log.Info("read", "source", s.Name, "events", q.valid, "invalid", q.invalid, "blank", q.blank)
	}
	for _, def := range r.graph.Sinks {
		var rows int64
		for _, w := range r.workers {
			for _, o := range w.outlets {
				if o.sink.name == def.Name {
					rows += o.total
				}
			}
		}
		r.Log.Info("wrote", "sink", def.Name, "rows", rows)
	}
}
