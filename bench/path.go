package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
)

// A path carries events to an engine, and its rows back.
type path interface {
	// open offers the trial's data, and returns the arguments that point its engine there.
	open(ctx context.Context, t trial) ([]string, error)
	// close leaves the engine's rows as JSON lines in the trial's out/, and frees what open took.
	// It is called after a failed run too.
	close(ctx context.Context, t trial) error
}

const filesPath = "files"

var paths = map[string]path{
	filesPath: files{},
	kafkaPath: &kafka{loaded: map[string]string{}},
}

// A trial is one run of an engine.
type trial struct {
	*bench
	workload *workload
	engine   engine
	data     string // the folder of the input files
	dir      string // the working folder, which begins with only an empty out/
}

// files is the path that jobs are written for: from in/ to out/.
type files struct{}

func (files) open(_ context.Context, t trial) ([]string, error) {
	// Reading brings the input into the page cache.
	if err := copyFiles(io.Discard, t.data, ".jsonl"); err != nil {
		return nil, err
	}
	return nil, os.Symlink(t.data, filepath.Join(t.dir, "in"))
}

func (files) close(context.Context, trial) error { return nil }
