package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	kafkaPath        = "kafka"
	outputPartitions = 4
	checkpointEvery  = 10 * time.Second // streamgen's default, which the peers get too
	patience         = 2 * time.Minute  // with a topic from which records are due
)

// A kafkaEngine can run on the Kafka path.
type kafkaEngine interface {
	// kafkaArguments make it read the topics to their end, with checkpoints, and write exactly once.
	kafkaArguments(t trial, at topics) []string
}

// topics is where one trial happens.
type topics struct {
	brokers string
	inputs  string // a source's topic is this, and the name that its files have
	id      string // for groups and transactions, and the prefix of the topics that go with the trial
	ends    []end  // the sources and sinks of the workload's job
}

func (t topics) output() string { return t.id + "-out" }

// kafka is the path from topics to a topic.
type kafka struct {
	loaded map[string]string // the prefix of the topics that hold a data folder
	at     topics            // of the open trial
}

func (k *kafka) open(ctx context.Context, t trial) ([]string, error) {
	e, ok := t.engine.(kafkaEngine)
	if !ok {
		return nil, errors.New("this engine cannot read Kafka")
	}
	if err := t.startBroker(ctx); err != nil {
		return nil, err
	}
	if k.loaded[t.data] == "" {
		log.Print("loading ", t.data)
		prefix := t.broker.newName() + "-"
		if err := t.broker.load(ctx, t.data, prefix, t.partitions); err != nil {
			return nil, err
		}
		k.loaded[t.data] = prefix
	}
	_, ends, err := loadEnds(t.workload.file("job.yaml"))
	if err != nil {
		return nil, err
	}
	k.at = topics{brokers: t.broker.address, inputs: k.loaded[t.data], id: t.broker.newName(), ends: ends}
	if err := t.broker.createTopic(ctx, k.at.output(), outputPartitions); err != nil {
		return nil, err
	}
	return e.kafkaArguments(t, k.at), nil
}

func (k *kafka) close(ctx context.Context, t trial) error {
	f, err := os.Create(filepath.Join(t.dir, "out", "rows.jsonl"))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(f)
	return errors.Join(t.broker.copyCommitted(ctx, out, k.at.output()), out.Flush(), f.Close(), t.broker.deleteTopics(ctx, k.at.id))
}

// sourceOf returns the SOURCE of a file or glob named SOURCE-N.jsonl.
func sourceOf(file string) string {
	name := filepath.Base(file)
	return name[:max(0, strings.LastIndexByte(name, '-'))]
}

// load makes a topic of each source in dir. With no number of partitions, each file is one.
func (k *broker) load(ctx context.Context, dir, prefix string, partitions int) error {
	// The batches are the size that Java's producer gives them by default.
	producer, err := k.connect(kgo.ProducerBatchCompression(kgo.Lz4Compression()), kgo.ProducerBatchMaxBytes(16<<10),
		kgo.MaxBufferedRecords(30_000), kgo.RecordDeliveryTimeout(patience))
	if err != nil {
		return err
	}
	defer producer.Close()
	firsts, err := filepath.Glob(filepath.Join(dir, "*-0.jsonl"))
	if err != nil {
		return err
	}
	for _, first := range firsts {
		var files []io.Reader
		for {
			f, err := os.Open(filepath.Join(dir, fmt.Sprintf("%s-%d.jsonl", sourceOf(first), len(files))))
			if errors.Is(err, os.ErrNotExist) {
				break
			} else if err != nil {
				return err
			}
			defer f.Close()
			files = append(files, f)
		}
		topic, n := prefix+sourceOf(first), cmp.Or(partitions, len(files))
		if err := k.createTopic(ctx, topic, n); err != nil {
			return err
		}
		sent := kgo.AbortingFirstErrPromise(producer)
		err := deal(files, n, func(partition int, line []byte) {
			producer.Produce(ctx, &kgo.Record{Topic: topic, Partition: int32(partition), Value: bytes.Clone(line)}, sent.Promise())
		})
		if err := errors.Join(err, producer.Flush(ctx), sent.Err()); err != nil {
			return fmt.Errorf("loading %s: %w", topic, err)
		}
	}
	return nil
}

// deal takes a line from each file in turn, which is the order in which they were made, and gives
// them to the partitions in turn.
func deal(files []io.Reader, partitions int, send func(partition int, line []byte)) error {
	var lines []*bufio.Scanner
	for _, f := range files {
		lines = append(lines, bufio.NewScanner(f))
	}
	for turn, ended := 0, 0; ended < len(lines); turn++ {
		switch next := lines[turn%len(lines)]; {
		case next.Scan():
			send(turn%partitions, next.Bytes())
			ended = 0
		case next.Err() != nil:
			return next.Err()
		default:
			ended++
		}
	}
	return nil
}

// consume reads a topic's committed records, and its transaction markers. Small fetches keep the
// bench's RSS from showing in its children's.
func (k *broker) consume(topic string) (*kgo.Client, error) {
	return k.connect(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.FetchMaxBytes(256<<10))
}

func poll(ctx context.Context, consumer *kgo.Client) ([]*kgo.Record, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	fetches := consumer.PollFetches(ctx)
	if err := fetches.Err(); err != nil {
		return nil, fmt.Errorf("waiting for committed rows: %w", err)
	}
	return fetches.Records(), nil
}

// copyCommitted writes the rows of an output topic as lines.
func (k *broker) copyCommitted(ctx context.Context, to io.Writer, topic string) error {
	ends, err := k.ends(ctx, topic, outputPartitions)
	if err != nil {
		return err
	}
	consumer, err := k.consume(topic)
	if err != nil {
		return err
	}
	defer consumer.Close()
	for len(ends) > 0 {
		records, err := poll(ctx, consumer)
		if err != nil {
			return err
		}
		for _, r := range records {
			if r.Offset+1 >= ends[r.Partition] {
				delete(ends, r.Partition)
			}
			if r.Attrs.IsControl() {
				continue
			}
			if _, err := fmt.Fprintf(to, "%s\n", r.Value); err != nil {
				return err
			}
		}
	}
	return nil
}
