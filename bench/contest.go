package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
)

const (
	startupEvents   = 1000 // a run of this size costs only its start-up
	shortRunSeconds = 3    // a run that takes less CPU time is repeated
	repeats         = 3
)

// contest measures those of the engines that can run the workload on the path.
func (b *bench) contest(ctx context.Context, w *workload, entrants []string, path string) []result {
	if w.FilesOnly && path != filesPath {
		log.Printf("%s: left out, since it runs only on files", w.name)
		return nil
	}
	log.Printf("%s: the reference output", w.name)
	first, want, wantErr := b.trial(ctx, w, engines[reference], filesPath, w.Events)
	if wantErr == nil && want.rows() == 0 {
		wantErr = errors.New("it has no rows")
	}
	var results []result
	for _, name := range entrants {
		if !engines[name].runs(w, path) || ctx.Err() != nil {
			continue
		}
		r := result{Workload: w.name, Path: path, Engine: name, Events: w.Events, Rows: want.rows()}
		var err error
		switch {
		case wantErr != nil:
			err = fmt.Errorf("no reference output: %w", wantErr)
		case name == reference:
			err = b.score(ctx, w, &r, want, first)
		default:
			err = b.score(ctx, w, &r, want)
		}
		if err != nil {
			r.Error = err.Error()
			log.Printf("%s: %s: %v", w.name, name, err)
		} else {
			log.Printf("%s: %s: %.2f CPU-s, %.0f MiB", w.name, name, r.CPUSeconds, r.PeakMiB)
		}
		results = append(results, r)
	}
	setRatios(results)
	return results
}

// score fills in r's figures, from the runs already made and as many more as it needs.
func (b *bench) score(ctx context.Context, w *workload, r *result, want digest, costs ...cost) error {
	for len(costs) == 0 || costs[0].CPUSeconds < shortRunSeconds && len(costs) < repeats {
		c, got, err := b.trial(ctx, w, engines[r.Engine], r.Path, w.Events)
		if err != nil {
			return err
		}
		if err := got.match(want); err != nil {
			return err
		}
		costs = append(costs, c)
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.CPUSeconds, b.CPUSeconds) })
	r.cost = costs[len(costs)/2]
	if _, ok := engines[r.Engine].(jvmEngine); ok {
		startup, _, err := b.trial(ctx, w, engines[r.Engine], r.Path, startupEvents)
		if err != nil {
			return err
		}
		r.StartupSeconds = startup.CPUSeconds
	}
	if net := r.CPUSeconds - r.StartupSeconds; net > 0 {
		r.Speed = float64(r.Events) / net
	}
	return nil
}

// trial runs an engine once, in a new folder.
func (b *bench) trial(ctx context.Context, w *workload, e engine, path string, events int64) (cost, digest, error) {
	command, err := e.command(ctx, b, w, path)
	if err != nil {
		return cost{}, nil, err
	}
	t := trial{bench: b, workload: w, engine: e, dir: filepath.Join(b.scratch, "trial")}
	if t.data, err = b.data(w, events); err != nil {
		return cost{}, nil, err
	}
	out := filepath.Join(t.dir, "out")
	if err := os.MkdirAll(out, 0o755); err != nil {
		return cost{}, nil, err
	}
	defer os.RemoveAll(t.dir)
	args, err := paths[path].open(ctx, t)
	if err != nil {
		return cost{}, nil, err
	}
	before := b.broker.cpuSeconds()
	c, err := measure(ctx, t.dir, append(command, args...))
	c.BrokerSeconds = b.broker.cpuSeconds() - before
	if err := errors.Join(err, paths[path].close(ctx, t)); err != nil {
		return cost{}, nil, err
	}
	d, err := b.digest(ctx, w, out)
	return c, d, err
}
