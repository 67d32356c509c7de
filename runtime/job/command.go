package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"
)

// Main is the main function of a job's binary.
func (j *Job) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(j.Command(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// Command runs a command line, and returns its exit status: 1 if the job failed, 2 if the line is wrong.
func (j *Job) Command(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	flags := j.flags()
	usage := fmt.Sprintf("Usage: %s run [flags]\n\n%s", j.Graph.Name, flags.FlagUsages())
	err := flags.Parse(args)
	switch command := flags.Arg(0); {
	case errors.Is(err, pflag.ErrHelp) || command == "help":
		_, _ = io.WriteString(stdout, usage)
		return 0
	case err != nil:
	case command == "":
		err = errors.New("name a command")
	case command != "run":
		err = fmt.Errorf("unknown command %q", command)
	case flags.NArg() > 1:
		err = fmt.Errorf("unexpected argument %q; quote a pattern, as in --in 'SOURCE=in/*.jsonl'", flags.Arg(1))
	default:
		if err := j.Run(ctx); err != nil {
			_, _ = fmt.Fprintf(stderr, "%s: %v\n", j.Graph.Name, err)
			return 1
		}
		return 0
	}
	_, _ = fmt.Fprintf(stderr, "%s: %v\n\n%s", j.Graph.Name, err, usage)
	return 2
}

func (j *Job) flags() *pflag.FlagSet {
	o := &j.Options
	flags := pflag.NewFlagSet(j.Graph.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	flags.StringVar(&o.State, "state", o.State, "keep state in `DIR` (default .streamgen/"+j.Graph.Name+"; none for a run that ends or has --in or --out)")
	flags.IntVar(&o.Parallelism, "parallelism", o.Parallelism, "use `N` workers (default: one for each CPU)")
	flags.StringArrayVar(&o.Set, "set", o.Set, "override a setting of job.yaml: `PATH=VALUE`")
	flags.StringArrayVar(&o.In, "in", o.In, "read a source from files, or - for standard input: `SOURCE=GLOB`")
	flags.StringArrayVar(&o.Out, "out", o.Out, "write a sink to a file, or - for standard output: `SINK=PATH`")
	flags.BoolVar(&o.Bounded, "bounded", o.Bounded, "stop at the input's present end, and fire every window")
	flags.BoolVar(&o.Batch, "batch", o.Batch, "like --bounded, but call nothing late")
	return flags
}
