package dev

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/streamgen/streamgen/gen/sample"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector/file"
	"github.com/streamgen/streamgen/spec"
)

const partitions = 3

// traffic feeds a job's sources, except those that already have files to read.
type traffic struct {
	*session
	topics, files []*feed
	broker        *kfake.Cluster // nil without topics
	clock         *sample.Clock
}

// A feed is the sample records of one source, bound for a topic or a file.
type feed struct {
	source, target string
	records        *sample.Records
}

func (s *session) newTraffic() (*traffic, error) {
	t := &traffic{session: s}
	var topics []string
	for i, source := range s.Job.Sources {
		name := source.Name.Value
		switch {
		case source.Connector.Value == "kafka":
			// The spec's topic may need a variable, or be shared by sources of different types.
			t.topics, topics = append(t.topics, &feed{source: name, target: name}), append(topics, name)
		case !s.hasFiles(source):
			t.files = append(t.files, &feed{source: name, target: filepath.Join(s.temp, fmt.Sprintf("sample-%d.jsonl", i))})
		}
	}
	if len(topics) == 0 {
		return t, nil
	}
	var err error
	if t.broker, err = kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(partitions, topics...)); err != nil {
		return nil, fmt.Errorf("cannot start the embedded broker: %w", err)
	}
	return t, nil
}

// pattern returns what names a source's files, or "" if nothing does.
func (s *session) pattern(source *spec.Source) string {
	pattern, mistake := config.Expand(s.Job.Values()["sources."+source.Name.Value+".file.path"])
	if mistake != nil || pattern == "" {
		return ""
	}
	if !filepath.IsAbs(pattern) {
		return filepath.Join(s.dir, pattern)
	}
	return pattern
}

// hasFiles reports whether a source's pattern matches something on this machine.
func (s *session) hasFiles(source *spec.Source) bool {
	pattern := s.pattern(source)
	paths, err := file.Match(pattern)
	return pattern != "" && err == nil && len(paths) > 0
}

func (t *traffic) overrides() config.Overrides {
	var o config.Overrides
	for _, f := range t.topics {
		kafka := "sources." + f.source + ".kafka."
		o.Set = append(o.Set, kafka+"brokers="+t.broker.ListenAddrs()[0], kafka+"topic="+f.target)
		o.Set = append(o.Set, kafka+"tls=", kafka+"sasl=", kafka+"start=", kafka+"group=") // these are for the real cluster
		o.Set = append(o.Set, kafka+"registry=", kafka+"schema=", kafka+"json=true")       // sample records need no schema
	}
	for _, f := range t.files {
		o.In = append(o.In, f.source+"="+f.target)
	}
	return o
}

// prepare sets the clock and writes the sample files.
func (t *traffic) prepare(settings *config.Job) error {
	var bound time.Duration
	for _, source := range settings.Sources {
		bound = max(bound, source.Watermark.Bound)
	}
	t.clock = sample.NewClock(t.Job, bound)
	for _, f := range slices.Concat(t.topics, t.files) {
		f.records = sample.New(t.Result, f.source, settings.Sources[f.source].Watermark.Bound)
	}
	for _, f := range t.files {
		lines := f.records.Header()
		for _, at := range t.clock.History(time.Now()) {
			lines = append(append(lines, f.records.At(at).Value...), '\n')
		}
		if err := os.WriteFile(f.target, lines, 0o600); err != nil {
			return err
		}
		t.logf("source %s has no files to read, so it gets sample records", f.source)
	}
	return nil
}

// produce sends records to the topics until ctx is done.
func (t *traffic) produce(ctx context.Context) error {
	if t.broker == nil {
		return nil
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(t.broker.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	if err != nil {
		return err
	}
	defer client.Close()
	t.logf("sending sample records to an embedded Kafka at %s; Ctrl-C stops", t.broker.ListenAddrs()[0])
	if behind := t.clock.Behind(); behind > 0 {
		t.logf("event time starts %v ago and catches up in seconds; after that, windows close in real time", behind)
	}
	var partition int32
	for ticks := time.Tick(sample.Tick); ; {
		var batch []*kgo.Record
		for _, at := range t.clock.Next(time.Now()) {
			partition = (partition + 1) % partitions
			for _, f := range t.topics {
				batch = append(batch, f.kafkaRecord(partition, at))
			}
		}
		if err := client.ProduceSync(ctx, batch...).FirstErr(); err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
	}
}

func (f *feed) kafkaRecord(partition int32, at time.Time) *kgo.Record {
	invented := f.records.At(at)
	record := &kgo.Record{Topic: f.target, Partition: partition, Timestamp: at, Key: invented.Key, Value: invented.Value}
	for name, value := range invented.Headers {
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: name, Value: value})
	}
	return record
}

func (t *traffic) close() {
	if t.broker != nil {
		t.broker.Close()
	}
}
