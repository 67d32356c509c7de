package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// kafkaStreams runs the Java sources in kafka-streams/.
type kafkaStreams struct{}

// orderJobs is the class of Flink's whose methods kafka-streams/ has too.
const orderJobs = "OrderJobs."

func (kafkaStreams) runs(w *workload, path string) bool {
	return path == kafkaPath && strings.HasPrefix(w.DataStream, orderJobs)
}

func (k kafkaStreams) command(ctx context.Context, b *bench, w *workload, _ string) ([]string, error) {
	classPath, err := k.compile(ctx, b)
	return []string{
		"java", "-Xms4g", "-Xmx8g", "-XX:+UseParallelGC", "-XX:-UsePerfData", "-Djava.io.tmpdir=.", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
		"-cp", classPath, "Main", strings.TrimPrefix(w.DataStream, orderJobs), "num.stream.threads=" + parallelism,
	}, err
}

func (kafkaStreams) kafkaArguments(_ trial, at topics) []string {
	return []string{
		"bootstrap.servers=" + at.brokers, "application.id=" + at.id, "bench.inputs=" + at.inputs, "bench.output=" + at.output(),
		fmt.Sprint("commit.interval.ms=", checkpointEvery.Milliseconds()),
	}
}

func (kafkaStreams) compile(ctx context.Context, b *bench) (string, error) {
	libraries, err := b.maven(ctx, "kafka-streams")
	if err != nil {
		return "", err
	}
	return b.javac(ctx, "kafka-streams", libraries)
}

// maven installs what the pom.xml in a folder of the bench depends on, and returns the class path.
func (b *bench) maven(ctx context.Context, folder string) (string, error) {
	pom := filepath.Join(b.root, folder, "pom.xml")
	text, err := os.ReadFile(pom)
	if err != nil {
		return "", err
	}
	version := sha256.Sum256(text)
	dir, err := b.cached(fmt.Sprintf("jars-%s-%x", folder, version[:4]), func(dir string) error {
		_, err := call(ctx, b.cache, "mvn", "--batch-mode", "--quiet", "--file", pom, "dependency:copy-dependencies", "-DoutputDirectory="+dir)
		return err
	})
	return filepath.Join(dir, "*"), err
}
