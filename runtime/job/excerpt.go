package job

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/engine"
)

// This file is about the connectors of a backfill.

// source returns a source as the backfill reads it.
func (b *backfill) source(s engine.Source, settings *config.Source) engine.Source {
	need, needed := b.needs[s.Name]
	if !needed {
		s.Open = func(context.Context, *config.Source, connector.Env) (connector.Source, error) { return nothing{}, nil }
	}
	if !needed || s.Table {
		return s
	}
	doubted := !slices.Contains(b.job.Options.Complete, s.Name)
	s.Excerpt = &engine.Excerpt{Span: need, ProveStart: doubted && settings.File != nil, ProveEnd: doubted}
	w, open := settings.Watermark, s.Open
	if settings.Kafka != nil {
		// An event further than max_future ahead of its record's timestamp is invalid, so older records hold none that is needed.
		if settings.Kafka.Start = (config.Start{}); w.MaxFuture != math.MaxInt64 {
			settings.Kafka.Start.Time = need.Start.UTC().Add(-w.MaxFuture)
		}
	}
	s.Open = func(ctx context.Context, settings *config.Source, env connector.Env) (connector.Source, error) {
		if env.Backfill = true; doubted {
			if env.Retained = need.Start.UTC(); w.Bound != math.MaxInt64 {
				env.Retained = env.Retained.Add(-w.Bound)
			}
		}
		return open(ctx, settings, env)
	}
	return s
}

// admit lets the backfill begin, unless the live job would write over its rows.
func (b *backfill) admit(ctx context.Context) error {
	err := b.checkLiveJob(ctx)
	if err == nil {
		b.announce()
	}
	return err
}

func (b *backfill) checkLiveJob(ctx context.Context) error {
	j, o := b.job, b.job.Options
	var written []string
	for _, s := range j.Graph.Sinks {
		if r, kept := b.sinks[s.Name]; kept && !r.preview {
			written = append(written, s.Name)
		}
	}
	if o.NoLiveJob || len(written) == 0 {
		return nil
	}
	live, err := config.Load(j.Settings, config.Overrides{Set: o.Set, Out: o.Out}) // the live job reads no archive
	if err != nil {
		return unseen(err)
	}
	for _, s := range j.Graph.Sources {
		if _, needed := b.needs[s.Name]; !needed || s.Table {
			continue
		}
		if settings := live.Sources[s.Name]; settings.Kafka == nil {
			b.log.Warn("the source is not Kafka, so nothing shows whether a live job still holds the range", "source", s.Name)
		} else if err := b.ask(ctx, s, settings, written); err != nil {
			return err
		}
	}
	return nil
}

// ask refuses windows that the job which reads a source has not closed.
func (b *backfill) ask(ctx context.Context, s engine.Source, settings *config.Source, sinks []string) (err error) {
	input, err := s.Open(ctx, settings, connector.Env{Job: b.job.Graph.Name, Name: s.Name, Bounded: true, DryRun: true, Log: b.log})
	if err != nil {
		return unseen(fmt.Errorf("source %s: %w", s.Name, err))
	}
	defer func() { err = errors.Join(err, input.Close()) }()
	witness, ok := input.(connector.Witness)
	for i := 0; ok && i < len(sinks); i++ {
		switch closed, live, err := witness.Closed(ctx, sinks[i]); {
		case err != nil:
			return unseen(fmt.Errorf("source %s: %w", s.Name, err))
		case !live:
			b.log.Info("no live job uses the source's consumer group", "source", s.Name)
			return nil
		case closed < b.sinks[sinks[i]].last.End:
			return held(sinks[i], b.sinks[sinks[i]], closed)
		}
	}
	return nil
}

func unseen(cause error) error {
	return fmt.Errorf("cannot tell whether the live job still holds the range: %w\nIf no job will write these windows again, add --no-live-job", cause)
}

// nothing stands in for the sources and sinks that a backfill leaves out.
type nothing struct{ connector.Source }

func openNowhere(context.Context, *config.Sink, connector.SinkEnv) (connector.Sink, error) {
	return nothing{}, nil
}

func (nothing) Partitions(context.Context) ([]connector.Partition, error) { return nil, nil }
func (nothing) Append([]byte) error                                       { return nil }
func (nothing) Position() []byte                                          { return nil }
func (nothing) Sync() error                                               { return nil }
func (nothing) Close() error                                              { return nil }
