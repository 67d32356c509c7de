package connector

import (
	"context"

	"github.com/streamgen/streamgen/runtime/config"
)

// OpenSink connects to a sink. What it returns is an Appender or a Writer.
type OpenSink func(ctx context.Context, settings *config.Sink, env SinkEnv) (Sink, error)

// SinkEnv is what a sink may know about the run.
type SinkEnv struct {
	Env
	// Table describes the rows of a Writer.
	Table Table
	// Replaced is set in a backfill. The Writer is then a Sweeper, if it can be.
	Replaced *Replaced
	// Resume is what an Appender's Sync gave for the restored checkpoint, or nil.
	Resume []byte
	// PathFields are those that a Router may ask for, each as NAME or NAME:LAYOUT.
	PathFields []string
	// Header starts each file that an Appender writes. It is whole lines, or nil.
	Header []byte
	// Skip keeps a row that the store will never accept, as one line of JSON with its newline. It is nil unless on_error is skip.
	Skip func(line []byte) error
}

// A Sink takes encoded rows.
type Sink interface {
	Close() error
}

// An Appender takes lines as they are made. On opening, it drops those that follow SinkEnv.Resume, if it can.
type Appender interface {
	Sink
	// Append writes whole lines, from one goroutine at a time.
	Append(lines []byte) error
	// Position says how far it has written, in a versioned format of its own.
	Position() []byte
	// Sync makes what has been written durable. It may run beside Append.
	Sync() error
}

// A Writer takes rows once the checkpoint that holds them is complete, from one goroutine.
type Writer interface {
	Sink
	// Write delivers all rows of one checkpoint, in order. Checkpoints come in rising order, with gaps.
	// After a restart some may come again, and must not take effect twice.
	// It retries whatever may pass until ctx is done, so an error stops the job.
	Write(ctx context.Context, checkpoint uint64, rows Rows) error
	// Traits says how the engine should treat it.
	Traits() Traits
}

// Traits are how Writers differ.
type Traits struct {
	// Database is set if it holds one row for each key. It then gets values as columns rather than as JSON, and previews.
	Database bool
	// Immediate is set if it gets rows without waiting for a checkpoint, with 0 for the checkpoint. That is at least once.
	Immediate bool
}
