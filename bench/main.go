// Command bench runs the same jobs on streamgen and its peers, checks that their outputs agree,
// and prints what each cost. README.md has the method.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
)

type options struct {
	engines    []string
	path       string
	events     int64
	cache      string
	json, lint bool

	partitions       int
	latency, scaling bool
}

func main() {
	log.SetFlags(0)
	var o options
	pflag.StringSliceVar(&o.engines, "engines", slices.Sorted(maps.Keys(engines)), "the engines to measure")
	pflag.StringVar(&o.path, "path", filesPath, "how events travel: "+names(paths))
	pflag.Int64Var(&o.events, "events", 0, "the size of the input (default: each workload's own)")
	pflag.StringVar(&o.cache, "cache", "", "the folder for peers and data (default: streamgen/bench in the user's cache)")
	pflag.BoolVar(&o.json, "json", false, "print JSON in place of a table")
	pflag.BoolVar(&o.lint, "lint", false, "only compile the peers' sources, with warnings as errors")
	pflag.IntVar(&o.partitions, "partitions", 0, "the partitions of each input topic (default: one for each file)")
	pflag.BoolVar(&o.latency, "latency", false, "measure how soon streamgen answers live events, and its CPU when idle")
	pflag.BoolVar(&o.scaling, "scaling", false, "measure streamgen's speed on one core and on two")
	pflag.Usage = func() {
		log.Print("usage: go run ./bench [flags] [WORKLOAD...]")
		pflag.PrintDefaults()
	}
	pflag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, pflag.Args())
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context, o options, patterns []string) error {
	if err := o.check(); err != nil {
		return err
	}
	b, err := newBench(ctx, o.cache)
	if err != nil {
		return err
	}
	defer b.close(ctx)
	b.partitions = o.partitions
	if o.lint {
		return b.lint(ctx)
	}
	if o.latency {
		return b.latency(ctx, os.Stdout, o.events)
	}
	workloads, err := loadWorkloads(filepath.Join(b.root, "_workloads"), patterns)
	if err != nil {
		return err
	}
	for _, w := range workloads {
		w.Events = cmp.Or(o.events, w.Events)
	}
	if o.scaling {
		return b.scaling(ctx, os.Stdout, workloads, o.path)
	}

	var results []result
	for _, w := range workloads {
		results = append(results, b.contest(ctx, w, o.engines, o.path)...)
		if ctx.Err() != nil {
			break
		}
	}
	write := writeTable
	if o.json {
		write = writeJSON
	}
	if err := write(os.Stdout, results); err != nil {
		return err
	}
	if slices.ContainsFunc(results, func(r result) bool { return r.Error != "" }) {
		return errors.New("some runs failed")
	}
	return ctx.Err()
}

func (o options) check() error {
	for _, name := range o.engines {
		if engines[name] == nil {
			return fmt.Errorf("no engine %q: there are %s", name, names(engines))
		}
	}
	if paths[o.path] == nil {
		return fmt.Errorf("no path %q: there are %s", o.path, names(paths))
	}
	if o.partitions < 0 || o.partitions > 0 && o.path != kafkaPath {
		return errors.New("--partitions takes a positive number, and needs --path kafka")
	}
	if o.latency && o.scaling || (o.latency || o.scaling) && o.json {
		return errors.New("give only one of --latency, --scaling and --json")
	}
	if o.events != 0 && o.events <= startupEvents {
		return fmt.Errorf("--events must be above %d", startupEvents)
	}
	return nil
}

func names[T any](table map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(table)), ", ")
}
