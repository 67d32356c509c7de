package main

import (
	"context"
	"os"
	"path/filepath"
)

const duckDBVersion = "1.5"

// duckDB runs a workload's duckdb.sql as a batch.
type duckDB struct{}

func (duckDB) runs(_ *workload, path string) bool { return path == filesPath }

func (duckDB) command(ctx context.Context, b *bench, w *workload, _ string) ([]string, error) {
	script, err := b.script(w, "duckdb.sql")
	if err != nil {
		return nil, err
	}
	return b.duckDB(ctx, "-f", script)
}

// duckDB returns the command line of DuckDB's shell with these arguments.
func (b *bench) duckDB(ctx context.Context, args ...string) ([]string, error) {
	prefix, err := b.conda(ctx, "duckdb-cli", duckDBVersion)
	settings := "SET threads = " + parallelism + "; SET preserve_insertion_order = false; SET autoinstall_known_extensions = false"
	return append([]string{filepath.Join(prefix, "bin", "duckdb"), "-init", os.DevNull, "-bail", "-cmd", settings}, args...), err
}
