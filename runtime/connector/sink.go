package connector

import (
	"context"

	"github.com/streamgen/streamgen/runtime/config"
)

// OpenSink connects to a sink.
type OpenSink func(ctx context.Context, settings *config.Sink, env Env) (Sink, error)

// A Sink takes encoded rows, from one goroutine at a time.
type Sink interface {
	// Append writes whole lines.
	Append(lines []byte) error
	Close() error
}
