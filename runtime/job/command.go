package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/streamgen/streamgen/runtime/config/suggest"
	"github.com/streamgen/streamgen/runtime/engine"
)

// Main is the main function of a job's binary.
func (j *Job) Main() {
	if j.isMain = true; os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50) // a job makes little garbage, so collecting sooner costs little and saves memory
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(j.Command(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// Command runs a command line, and returns its exit status: 1 if the job failed, 2 if the line is wrong.
func (j *Job) Command(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	j.commanded = true
	flags := j.flags()
	logFormat := flags.String("log-format", "text", "write the log as text or json: `FORMAT`")
	asJSON := flags.Bool("json", false, "print the status or the state as JSON")
	commands := map[string]func(context.Context) error{
		"run": j.Run,
		"check": func(ctx context.Context) error {
			return j.check(ctx, func(changes []engine.Change) { printChanges(stdout, changes) })
		},
		"state":  func(ctx context.Context) error { return j.printState(ctx, stdout, *asJSON) },
		"status": func(ctx context.Context) error { return j.printStatus(ctx, stdout, *asJSON) },
	}
	usage := fmt.Sprintf(usageText, j.Graph.Name, flags.FlagUsages())
	err := flags.Parse(args)
	if err == nil {
		_, err = j.backfillRange()
	}
	switch command := flags.Arg(0); {
	case errors.Is(err, pflag.ErrHelp) || command == "help":
		_, _ = io.WriteString(stdout, usage)
		return 0
	case err != nil:
	case command == "":
		err = errors.New("name a command")
	case commands[command] == nil:
		err = fmt.Errorf("unknown command %q", command)
	case flags.NArg() > 1:
		err = fmt.Errorf("unexpected argument %q; quote a pattern, as in --in 'SOURCE=in/*.jsonl'", flags.Arg(1))
	case *logFormat != "text" && *logFormat != "json":
		err = fmt.Errorf("--log-format is %q; write text or json", *logFormat)
	case *asJSON && command != "status" && command != "state":
		err = errors.New("--json is for status and state; for the log, write --log-format json")
	default:
		spool := j.logTo(stderr, *logFormat == "json")
		defer spool.Flush(flushTime)
		err := commands[command](ctx)
		spool.Flush(flushTime) // so that the verdict comes last, and is not dropped
		switch {
		case err != nil && *logFormat == "json":
			j.Options.Log.Error("the job has failed", "cause", err)
			return 1
		case err != nil:
			_, _ = fmt.Fprintf(spool, "%s: %v\n", j.Graph.Name, err)
			return 1
		case command == "check":
			_, _ = fmt.Fprintf(stdout, "%s: ok\n", j.Graph.Name)
		}
		return 0
	}
	_, _ = fmt.Fprintf(stderr, "%s: %v\n\n%s", j.Graph.Name, err, usage)
	return 2
}

const usageText = `Usage:
  %[1]s run [flags]      run the job
  %[1]s check [flags]    test its connections, topics, tables and state, changing nothing
  %[1]s status [flags]   say what the running job is doing and waiting for
  %[1]s state [flags]    show what its checkpoint holds

%s`

func (j *Job) flags() *pflag.FlagSet {
	o := &j.Options
	flags := pflag.NewFlagSet(j.Graph.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	flags.StringVar(&o.State, "state", o.State, "keep state in `DIR` (default .streamgen/"+j.Graph.Name+"; none for a run that ends or has --in or --out)")
	flags.IntVar(&o.Parallelism, "parallelism", o.Parallelism, "use `N` workers (default: one for each CPU)")
	flags.StringVar(&o.HTTP, "http", o.HTTP, "serve the page, metrics and probes at `ADDR`, or off (default "+defaultAddress+" for a job that does not end)")
	flags.StringArrayVar(&o.Set, "set", o.Set, "override a setting of job.yaml: `PATH=VALUE`")
	flags.StringArrayVar(&o.In, "in", o.In, "read a source from files, or - for standard input: `SOURCE=GLOB`")
	flags.StringArrayVar(&o.Out, "out", o.Out, "write a sink to a file, or - for standard output: `SINK=PATH`")
	flags.StringArrayVar(&o.Tap, "tap", o.Tap, "print the rows of the source or stream `NAME` on standard output as well")
	flags.BoolVar(&o.Bounded, "bounded", o.Bounded, "stop at the input's present end, and fire every window")
	flags.BoolVar(&o.Batch, "batch", o.Batch, "like --bounded, but call nothing late")
	flags.StringVar(&o.From, "from", o.From, "backfill: replace in the databases the whole windows from `TIME`, such as 2025-03-01T00:00:00Z")
	flags.StringVar(&o.To, "to", o.To, "backfill the windows that end by `TIME`")
	flags.StringArrayVar(&o.Complete, "complete", o.Complete, "in a backfill, vouch that `SOURCE` has every event of the range")
	flags.BoolVar(&o.NoLiveJob, "no-live-job", o.NoLiveJob, "in a backfill, vouch that no other run will write the range again")
	flags.BoolVar(&o.Cluster, "cluster", o.Cluster, "share the job with the other instances that have the same checkpoint.url")
	flags.StringArrayVar(&o.Reset, "reset", o.Reset, "let the source, stream or sink `NAME` give up what is lost or no longer fits")
	flags.StringArrayVar(&o.Skip, "skip", o.Skip, "make the record at `SOURCE:PARTITION:OFFSET` invalid")
	return flags
}

func (j *Job) sourceNames() (names []string) {
	for _, s := range j.Graph.Sources {
		names = append(names, s.Name)
	}
	return names
}

func (j *Job) checkResets() error {
	known := j.sourceNames()
	for _, s := range j.Graph.Steps {
		known = append(known, s.Name)
	}
	for _, s := range j.Graph.Sinks {
		known = append(known, s.Name)
	}
	for _, name := range j.Options.Reset {
		if !slices.Contains(known, name) && !slices.Contains(j.formerNames(), name) {
			return fmt.Errorf("--reset %s: no source, sink or stream with state has that name\n  %s", name, suggest.Hint(name, known))
		}
	}
	return nil
}

func (j *Job) skips() (skips []engine.Skip, err error) {
	for _, arg := range j.Options.Skip {
		source, rest, _ := strings.Cut(arg, ":")
		partition, number, _ := strings.Cut(rest, ":")
		offset, err := strconv.ParseInt(number, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("--skip %s: write SOURCE:PARTITION:OFFSET, as in orders:3:81200", arg)
		}
		if known := j.sourceNames(); !slices.Contains(known, source) {
			return nil, fmt.Errorf("--skip %s: there is no source %s\n  %s", arg, source, suggest.Hint(source, known))
		}
		skips = append(skips, engine.Skip{Source: source, Partition: partition, Offset: offset})
	}
	return skips, nil
}
