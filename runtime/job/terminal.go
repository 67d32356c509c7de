package job

import (
	"io"
	"log/slog"
	"os"

	"golang.org/x/term"

	"github.com/streamgen/streamgen/runtime/connector/file"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/ops/console"
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// logTo sets up the log of a command, unless the application has given its own.
func (j *Job) logTo(stderr io.Writer, asJSON bool) {
	switch {
	case j.Options.Log != nil:
	case asJSON:
		j.Options.Log = slog.New(slog.NewJSONHandler(stderr, nil)).With("job", j.Graph.Name)
	case isTerminal(stderr):
		j.progress = &console.Progress{Terminal: stderr}
		j.Options.Log = slog.New(slog.NewTextHandler(j.progress, nil))
	default:
		j.Options.Log = slog.New(slog.NewTextHandler(stderr, nil))
	}
}

// printsToTerminal reports whether rows would run into a progress bar.
func (j *Job) printsToTerminal(c engine.Config) bool {
	prints := len(j.Options.Tap) > 0
	for _, s := range c.Settings.Sinks {
		prints = prints || s.Stdout != nil || s.File != nil && s.File.Path == file.Standard
	}
	return prints && isTerminal(os.Stdout)
}
