package main

import (
	"context"
	"os"
	"path/filepath"
)

const flinkVersion = "2.1.0"

// flink runs the Java sources in flink/ on a cluster inside one process.
type flink struct {
	sql bool // runs flink.sql, and not the DataStream job
}

// rocksDB is Flink's set-up for a workload with a memory limit.
var rocksDB = []string{
	"state.backend.type=rocksdb",
	"state.backend.rocksdb.memory.fixed-per-slot=64mb",
	"state.backend.rocksdb.use-bloom-filter=true",
	"state.backend.rocksdb.compaction.level.use-dynamic-size=true",
	"state.backend.rocksdb.compression.per.level=NO_COMPRESSION",
}

func (f flink) runs(w *workload, _ string) bool {
	if f.sql {
		return exists(w.file("flink.sql"))
	}
	return w.DataStream != ""
}

func (f flink) command(ctx context.Context, b *bench, w *workload, _ string) ([]string, error) {
	classPath, err := f.compile(ctx, b)
	if err != nil {
		return nil, err
	}
	job := w.DataStream
	if f.sql {
		if job, err = b.script(w, "flink.sql"); err != nil {
			return nil, err
		}
	}
	heap, state := "4g", []string{"state.backend.type=hashmap"}
	if w.Memory != "" {
		heap, state = "512m", rocksDB
	}
	return append([]string{
		"java", "-Xms" + heap, "-Xmx" + heap, "-XX:+UseParallelGC", "-XX:-UsePerfData", "-Djava.io.tmpdir=.",
		"--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/java.util=ALL-UNNAMED",
		"-cp", classPath, "Main", job, "parallelism.default=" + parallelism,
	}, state...), nil
}

func (flink) compile(ctx context.Context, b *bench) (string, error) {
	prefix, err := b.conda(ctx, "apache-flink-libraries", flinkVersion, "--no-deps")
	if err != nil {
		return "", err
	}
	connector, err := b.maven(ctx, "flink")
	if err != nil {
		return "", err
	}
	return b.javac(ctx, "flink", filepath.Join(prefix, "pyflink", "lib", "*")+string(os.PathListSeparator)+connector)
}

// javac compiles a folder of the bench against the libraries. The class path that it returns has
// that folder too, for its resources.
func (b *bench) javac(ctx context.Context, folder, libraries string) (string, error) {
	dir, classes := filepath.Join(b.root, folder), filepath.Join(b.scratch, "classes-"+folder)
	const separator = string(os.PathListSeparator)
	return classes + separator + dir + separator + libraries, b.once(classes, func() error {
		sources, err := filepath.Glob(filepath.Join(dir, "*.java"))
		if err != nil {
			return err
		}
		// Path and classfile warnings are about the libraries' own jars.
		javac := []string{"javac", "-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-cp", libraries, "-d", classes}
		_, err = call(ctx, dir, append(javac, sources...)...)
		return err
	})
}
