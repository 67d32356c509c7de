package job

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A backfill is the plan of a run with --from and --to.
type backfill struct {
	job   *Job
	log   *slog.Logger
	sinks map[string]rewritten
	needs map[string]engine.Span // the times of the rows that it needs, by source and step
}

// rewritten is the windows that a backfill writes to one sink.
type rewritten struct {
	first, last engine.Span
	preview     bool // they go to a file
	shared      bool // the table holds another sink's rows too
}

// rowTimes returns the span of the times of the windows' rows, which are their last instants.
func (r rewritten) rowTimes() engine.Span {
	return engine.Span{Start: r.first.End - 1, End: r.last.End}
}

// planBackfill works out what a backfill writes and reads, and takes all that is the live job's out of the run.
func (j *Job) planBackfill(c *engine.Config) error {
	span, err := j.backfillRange()
	if j.backfill = nil; span == nil {
		return err
	}
	b := &backfill{job: j, log: c.Log, sinks: map[string]rewritten{}, needs: map[string]engine.Span{}}
	history := b.historyOf()
	var reasons []string
	for _, s := range j.Graph.Sinks {
		if why := b.addSink(s, *span, history, c.Settings); why != "" {
			if slices.ContainsFunc(j.Options.Out, func(arg string) bool { return strings.HasPrefix(arg, s.Name+"=") }) {
				return fmt.Errorf("--out %s: a backfill leaves that sink out, since %s", s.Name, why)
			}
			reasons = append(reasons, "sink "+s.Name+": "+why)
			c.Log.Info("the backfill leaves out a sink", "sink", s.Name, "why", why)
		}
	}
	if len(b.sinks) == 0 {
		return errors.New("there is nothing to backfill:\n  " + strings.Join(reasons, "\n  "))
	}
	for _, s := range slices.Backward(j.Graph.Steps) {
		if need, ok := b.needs[s.Name]; ok {
			b.need(s.Inputs, inputFor(s, need))
		}
	}
	for _, s := range j.Graph.Steps {
		if why := history[s.Name]; why != "" {
			c.Log.Info("the backfill leaves out a stream", "stream", s.Name, "why", why)
		}
	}
	for _, s := range j.Graph.Sinks {
		if _, kept := b.sinks[s.Name]; !kept {
			c.Settings.Sinks[s.Name] = &config.Sink{}
		}
	}
	for name, s := range c.Settings.Sources {
		if _, needed := b.needs[name]; !needed {
			s.Go, s.File = nil, nil
		} else if s.Go != nil {
			return fmt.Errorf("source %s is a go source, which cannot be read again; give the backfill an archive with --in %[1]s=GLOB", name)
		}
	}
	c.Bounded, c.Batch, j.backfill = true, true, b
	c.Settings.HTTP, c.Settings.State.Dir, c.Settings.Alerts.Webhook = "", "", ""
	return nil
}

// historyOf says why, for each source and step whose rows cannot be made again from a range of the input.
func (b *backfill) historyOf() map[string]string {
	why := map[string]string{}
	for _, s := range b.job.Graph.Sources {
		if s.Proctime {
			why[s.Name] = "source " + s.Name + " has processing time"
		}
	}
	for _, s := range b.job.Graph.Steps {
		if why[s.Name] = firstOf(why, s.Inputs); why[s.Name] == "" && s.History {
			why[s.Name] = "stream " + s.Name + " depends on earlier history"
		}
	}
	return why
}

func firstOf(reasons map[string]string, names []string) string {
	for _, name := range names {
		if reasons[name] != "" {
			return reasons[name]
		}
	}
	return ""
}

// addSink adds a sink to the plan, or says why it is left out.
func (b *backfill) addSink(s engine.Sink, span engine.Span, history map[string]string, settings *config.Job) (why string) {
	j := b.job
	isDatabase := slices.ContainsFunc([]string{"mysql", "postgres", "clickhouse", "redis", "elasticsearch"}, func(kind string) bool {
		return j.Settings.Uses(config.SinkKeys, s.Name, kind)
	})
	switch why = firstOf(history, s.Inputs); {
	case !isDatabase:
		return "it is not a database"
	case why != "":
		return why
	case s.Window == nil:
		return "no column of its key is the start or end of one stream's fixed windows"
	}
	step := j.Graph.Steps[slices.IndexFunc(j.Graph.Steps, func(step engine.Step) bool { return step.Name == s.Window.Step })]
	first, last, ok := step.Windows.Within(span)
	if !ok {
		return fmt.Sprintf("no whole window of %s lies in the range: the next is from %s to %s", step.Name, first.Start, first.End)
	}
	r := rewritten{first: first, last: last, preview: settings.Sinks[s.Name].File != nil}
	for name, other := range settings.Sinks {
		r.shared = r.shared || name != s.Name && !r.preview && placeOf(other) == placeOf(settings.Sinks[s.Name])
	}
	b.sinks[s.Name] = r
	b.need(s.Inputs, r.rowTimes())
	return ""
}

// placeOf returns what names a database sink's table, but for the login. Tables on two servers may be taken for one.
func placeOf(s *config.Sink) (place [5]string) {
	for i, d := range []*config.Database{s.MySQL, s.Postgres, s.ClickHouse} {
		if d != nil {
			place[i] = d.Table
		}
	}
	if s.Redis != nil {
		place[3] = s.Redis.Name
	}
	if s.Elasticsearch != nil {
		place[4] = s.Elasticsearch.Index
	}
	return place
}

func (b *backfill) need(names []string, span engine.Span) {
	for _, name := range names {
		all := span
		if other, ok := b.needs[name]; ok {
			all = engine.Span{Start: min(span.Start, other.Start), End: max(span.End, other.End)}
		}
		b.needs[name] = all
	}
}

// inputFor returns the times of the input that decides a step's rows of a span.
func inputFor(s engine.Step, rows engine.Span) engine.Span {
	if s.Windows != nil {
		return engine.Span{Start: s.Windows.Soonest(rows.Start).Start, End: rows.End}
	}
	return engine.Span{Start: rows.Start.Add(-s.Reach), End: rows.End.Add(s.Reach)}
}

// narrow returns what a backfill runs of a connected graph. Without one, that is all of it.
func (b *backfill) narrow(g engine.Graph, settings *config.Job) engine.Graph {
	if b == nil {
		return g
	}
	for i, s := range g.Sources {
		g.Sources[i] = b.source(s, settings.Sources[s.Name])
	}
	g.Admit = b.admit
	g.Steps = slices.Clone(g.Steps)
	for i, s := range g.Steps {
		_, needed := b.needs[s.Name]
		g.Steps[i].Unused = !needed
	}
	for i, s := range g.Sinks {
		r, kept := b.sinks[s.Name]
		if !kept {
			g.Sinks[i] = engine.Sink{Name: s.Name, Inputs: s.Inputs, Open: openNowhere, Only: &engine.Span{}}
			continue
		}
		g.Sinks[i].Only = new(r.rowTimes())
		bound := func(window engine.Span) time.Time {
			if s.Window.Start {
				return window.Start.UTC()
			}
			return window.End.UTC()
		}
		if !r.shared {
			g.Sinks[i].Replaced = &connector.Replaced{WindowColumn: *s.Window, First: bound(r.first), Last: bound(r.last)}
		}
	}
	return g
}

// announce logs the first and last window of each sink.
func (b *backfill) announce() {
	text := func(window engine.Span) string { return window.Start.String() + "/" + window.End.String() }
	for _, s := range b.job.Graph.Sinks {
		r, kept := b.sinks[s.Name]
		if kept {
			b.log.Info("backfilling", "sink", s.Name, "first_window", text(r.first), "last_window", text(r.last))
		}
		if r.shared {
			b.log.Warn("another sink writes to a table of the same name, so rows that no longer exist are not deleted", "sink", s.Name)
		}
	}
}

// held returns the error for a sink whose last window the live job has not closed.
func held(sink string, r rewritten, closed eventtime.Time) error {
	cause, fix := "has closed none of its windows yet", "Wait until it has"
	if closed != eventtime.Min {
		cause, fix = "has closed its windows only up to "+closed.String(), "Give that time or an earlier one as --to, or wait"
	}
	return fmt.Errorf("the live job still holds the range: the last window of sink %s ends at %s, and the job %s, so it would write over the correction.\n%s", sink, r.last.End, cause, fix)
}
