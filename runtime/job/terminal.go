package job

import (
	"io"
	"log/slog"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/streamgen/streamgen/runtime/connector/file"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/ops/console"
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// flushTime is how long a command that has ended waits for standard error to take the rest.
const flushTime = 5 * time.Second

// logTo sets up the log of a command, unless the application has given its own. It returns what to use for stderr.
func (j *Job) logTo(stderr io.Writer, asJSON bool) *console.Spool {
	spool := console.NewSpool(stderr, func(lines int) {
		j.Options.Log.Warn("standard error was not read for a while, so lines were dropped", "dropped", lines)
	})
	switch {
	case j.Options.Log != nil:
	case asJSON:
		j.Options.Log = slog.New(console.JSONHandler(spool)).With("job", j.Graph.Name)
	case isTerminal(stderr):
		j.progress = &console.Progress{Terminal: spool}
		j.Options.Log = slog.New(slog.NewTextHandler(j.progress, nil))
	default:
		j.Options.Log = slog.New(slog.NewTextHandler(spool, nil))
	}
	return spool
}

// printsToTerminal reports whether rows would run into a progress bar.
func (j *Job) printsToTerminal(c engine.Config) bool {
	prints := len(j.Options.Tap) > 0
	for _, s := range c.Settings.Sinks {
		prints = prints || s.Stdout != nil || s.File != nil && s.File.Path == file.Standard
	}
	return prints && isTerminal(os.Stdout)
}
