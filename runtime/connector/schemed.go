package connector

import (
	"context"

	"github.com/streamgen/streamgen/runtime/config"
)

// A Schemed is a Format that needs schemas, which each run finds anew. It is opened before its connector,
// and what that gives takes its place: nil, if the run has swapped the connector for one that takes JSON.
type Schemed interface {
	Format
	OpenSource(ctx context.Context, settings *config.Source, env Env) (Format, error)
	OpenSink(ctx context.Context, settings *config.Sink, env Env) (Format, error)
}

// A Binary is a source's Format whose values are not text, and may name schemas that have to be fetched.
// A reader holds records back until it Knows them.
type Binary interface {
	Format
	Troubled
	// Knows reports whether the records can be judged now. It never waits.
	Knows(records []Record) bool
	// Learn fetches the records' schemas. It retries whatever may pass until ctx is done, so an error stops the job.
	Learn(ctx context.Context, records []Record) error
}
