// Command streamgen turns a job's structs and job.yaml into Go code.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/streamgen/streamgen/cmd/streamgen/internal/deploy"
	"github.com/streamgen/streamgen/cmd/streamgen/internal/dev"
	"github.com/streamgen/streamgen/cmd/streamgen/internal/starter"
	"github.com/streamgen/streamgen/gen"
	"github.com/streamgen/streamgen/spec"
	"github.com/streamgen/streamgen/spec/diag"
)

// A command acts on the job in one folder. Its setup declares its flags.
type command struct {
	name, summary string
	setup         func(*pflag.FlagSet) func(dir string) error
}

var commands = []command{
	{"init", "write a starter job with sample data and a test, and a go.mod if DIR is in no module", printing(starter.Init)},
	{"generate", "write JOB_gen.go from the structs and job.yaml in DIR", generateCommand},
	{"dev", "generate, build and run the job against an embedded Kafka with sample traffic", devCommand},
	{"explain", "print the plan: steps, shuffles, state, and each sink's key and guarantee", printing(explain)},
	{"deploy", "write a Dockerfile, a Kubernetes StatefulSet, alert rules and a dashboard to DIR/deploy", deployCommand},
	{"schema", "print a JSON Schema of job.yaml, for editors", printing(schema)},
}

// Exit statuses.
const (
	failed  = 1
	misused = 2
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	if len(args) == 0 {
		fmt.Fprint(os.Stderr, usage())
		return misused
	}
	if args[0] == "help" || args[0] == "--help" || args[0] == "-h" {
		if len(args) == 1 || args[1] == "help" {
			fmt.Print(usage())
			return 0
		}
		args = []string{args[1], "--help"}
	}
	var names []string
	for _, c := range commands {
		if c.name == args[0] {
			return c.run(args[1:])
		}
		names = append(names, c.name)
	}
	fmt.Fprintf(os.Stderr, "streamgen: unknown command %q\n  %s\n", args[0], diag.Suggest(args[0], names))
	return misused
}

func usage() string {
	text := "Usage: streamgen COMMAND [DIR] [FLAGS]\n\nCommands:\n"
	for _, c := range commands {
		text += fmt.Sprintf("  %-10s %s\n", c.name, c.summary)
	}
	return text + "\nDIR is the job's folder, by default the current one. For a command's flags: streamgen help COMMAND\n"
}

func (c command) run(args []string) int {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	action := c.setup(flags)
	flags.Usage = func() {
		fmt.Printf("Usage: streamgen %s [DIR] [FLAGS]\n  %s\n\n%s", c.name, c.summary, flags.FlagUsages())
	}
	err := flags.Parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		return 0
	}
	if err == nil && flags.NArg() > 1 {
		err = errors.New("it takes one folder at most")
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "streamgen %s: %v\n  see: streamgen help %[1]s\n", c.name, err)
		return misused
	}
	dir := "."
	if flags.NArg() == 1 {
		dir = flags.Arg(0)
	}
	if err := action(dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return failed
	}
	return 0
}

// printing sets up a command that has no flags.
func printing(action func(dir string, stdout io.Writer) error) func(*pflag.FlagSet) func(string) error {
	return func(*pflag.FlagSet) func(string) error {
		return func(dir string) error { return action(dir, os.Stdout) }
	}
}

func schema(_ string, stdout io.Writer) error {
	_, err := stdout.Write(spec.Schema())
	return err
}

func generateCommand(flags *pflag.FlagSet) func(string) error {
	check := flags.Bool("check", false, "write nothing, and fail if the generated file is out of date")
	return func(dir string) error {
		result, err := gen.Generate(dir)
		switch {
		case err != nil:
			return err
		case !*check:
			return result.Write()
		case result.Stale():
			return fmt.Errorf("%s is stale\n  run go generate, and commit the result", result.File)
		}
		return nil
	}
}

func deployCommand(flags *pflag.FlagSet) func(string) error {
	var o deploy.Options
	flags.StringVar(&o.Image, "image", "", "the `NAME` of the image that the pods run (default: the job's)")
	flags.BoolVar(&o.Cluster, "cluster", false, "write a Deployment of several instances and its autoscaling, in place of the StatefulSet")
	flags.BoolVar(&o.Force, "force", false, "replace files that differ")
	return func(dir string) error { return deploy.Write(dir, o, os.Stdout) }
}

func devCommand(*pflag.FlagSet) func(string) error {
	return func(dir string) error {
		// Taking SIGPIPE lets `streamgen dev | head` clean up too.
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
		defer stop()
		return dev.Run(ctx, dir, os.Stdout, os.Stderr)
	}
}
