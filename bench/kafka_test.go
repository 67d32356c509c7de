package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v4"
)

func TestDealKeepsEveryLineInOrder(t *testing.T) {
	for partitions, want := range map[int][]string{1: {"abcde"}, 2: {"ace", "bd"}, 3: {"ad", "be", "c"}} {
		got := make([]string, partitions)
		files := []io.Reader{strings.NewReader("a\nc\ne\n"), strings.NewReader("b\nd\n")}
		if err := deal(files, partitions, func(p int, line []byte) { got[p] += string(line) }); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestMovingToKafkaChangesOnlyTheConnectors(t *testing.T) {
	const job = `
sources: {a: {type: A, file: {path: "in/a-*.jsonl"}}}
streams: {s: {from: a, where: "!IsTest"}}
sinks: {out: {from: s, file: {path: out/rows.jsonl}}}`
	const moved = `
sources: {a: {type: A, kafka: {brokers: "127.0.0.1:` + defaultPort + `", topic: a}}}
streams: {s: {from: a, where: "!IsTest"}}
sinks: {out: {from: s, kafka: {brokers: "127.0.0.1:` + defaultPort + `", topic: out}}}`
	file := filepath.Join(t.TempDir(), "job.yaml")
	if err := os.WriteFile(file, []byte(job), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := moveToKafka(file); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var want, got any
	if err := errors.Join(yaml.Unmarshal([]byte(moved), &want), yaml.Unmarshal(text, &got)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheClosingEventTakesTheLastPartitionPastTheBound(t *testing.T) {
	past := map[int]bool{}
	n := windowEvents
	for ; len(past) < feedPartitions; n++ {
		if n*stepMillis-boundMillis >= windowMillis {
			past[n%feedPartitions] = true
		}
	}
	if got, want := windowEvents+closingLag, n-1; got != want {
		t.Errorf("got event %d, want %d", got, want)
	}
}
