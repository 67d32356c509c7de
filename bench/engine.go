package main

import "context"

// parallelism is the number of workers that every engine gets.
const parallelism = "2"

// An engine is streamgen or a peer, set up in one way.
type engine interface {
	// runs reports whether it has a job for the workload on that path.
	runs(w *workload, path string) bool
	// command installs and builds what the job needs. The path's arguments are added to the result.
	command(ctx context.Context, b *bench, w *workload, path string) ([]string, error)
}

// A jvmEngine is built from Java sources, and its figure leaves out its start-up.
type jvmEngine interface {
	// compile returns the class path. A warning is an error.
	compile(ctx context.Context, b *bench) (string, error)
}

const (
	subject   = "streamgen" // the engine that ratios are about
	reference = "duckdb"    // the engine whose output all must match
)

var engines = map[string]engine{
	subject:            streamgen{},
	"streamgen-memory": streamgen{inMemory: true},
	"flink":            flink{},
	"flink-sql":        flink{sql: true},
	"kafka-streams":    kafkaStreams{},
	reference:          duckDB{},
}

func (b *bench) lint(ctx context.Context) error {
	for _, e := range engines {
		if e, ok := e.(jvmEngine); ok {
			if _, err := e.compile(ctx, b); err != nil {
				return err
			}
		}
	}
	return nil
}
