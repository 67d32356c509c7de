package kafka_test

import (
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

const (
	live    = false
	bounded = true
)

func tryOpen(t testing.TB, brokers []string, bounded bool, topics ...string) (connector.Source, error) {
	settings := &config.Source{Kafka: &config.KafkaSource{Brokers: brokers, Topics: topics}}
	env := connector.Env{Job: "job", Name: "orders", Bounded: bounded, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
	source, err := kafka.OpenSource(t.Context(), settings, env)
	if err == nil {
		t.Cleanup(func() { must(t, source.Close()) })
	}
	return source, err
}

func open(t testing.TB, c *kafkatest.Cluster, bounded bool, topics ...string) connector.Source {
	t.Helper()
	source, err := tryOpen(t, c.Brokers, bounded, topics...)
	must(t, err)
	return source
}

func partitions(t testing.TB, source connector.Source) []connector.Partition {
	t.Helper()
	parts, err := source.Partitions(t.Context())
	must(t, err)
	return parts
}

// A consumer polls as the engine does: again at once after Ready, and otherwise only when woken.
type consumer struct {
	connector.Reader
	t     testing.TB
	woken chan struct{}
	batch connector.Batch
}

func tryRead(t testing.TB, source connector.Source, p connector.Partition, at *connector.Position) (c *consumer, err error) {
	c = &consumer{t: t, woken: make(chan struct{}, 1)}
	c.Reader, err = source.Read(t.Context(), p, at, func() {
		select {
		case c.woken <- struct{}{}:
		default:
		}
	})
	return c, err
}

func read(t testing.TB, source connector.Source, index int, at *connector.Position) *consumer {
	t.Helper()
	c, err := tryRead(t, source, partitions(t, source)[index], at)
	must(t, err)
	return c
}

// poll hands each record to visit until done approves of a status.
func (c *consumer) poll(visit func(connector.Record), done func(connector.Status) bool) error {
	c.t.Helper()
	timeout := time.After(60 * time.Second)
	for {
		c.batch.Records = c.batch.Records[:0]
		status, err := c.Poll(&c.batch)
		if err != nil {
			return err
		}
		for _, record := range c.batch.Records {
			visit(record)
		}
		if done(status) {
			return nil
		}
		if status != connector.Ready {
			select {
			case <-c.woken:
			case <-timeout:
				c.t.Fatalf("not woken; the status is %d", status)
			}
		}
	}
}

// until returns the values that come before a status.
func (c *consumer) until(want connector.Status) (values []string) {
	c.t.Helper()
	must(c.t, c.poll(
		func(r connector.Record) { values = append(values, string(r.Value)) },
		func(status connector.Status) bool { return status == want }))
	return values
}

// expect checks the next values.
func (c *consumer) expect(want ...string) {
	c.t.Helper()
	var got []string
	must(c.t, c.poll(
		func(r connector.Record) { got = append(got, string(r.Value)) },
		func(connector.Status) bool { return len(got) >= len(want) }))
	equal(c.t, want, got)
}

// failure returns the error that must come before any record.
func (c *consumer) failure() error {
	c.t.Helper()
	return c.poll(
		func(r connector.Record) { c.t.Fatalf("read %q at offset %d, want an error", r.Value, r.Offset) },
		func(status connector.Status) bool { return status == connector.Finished })
}

func (c *consumer) position() *connector.Position { return new(c.Position()) }

// numbered returns values that differ, padded to a size.
func numbered(count, size int) []string {
	values := make([]string, count)
	for i := range values {
		number := strconv.Itoa(i)
		values[i] = number + strings.Repeat("x", max(size-len(number), 0))
	}
	return values
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%.2000s", diff)
	}
}

func mentions(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Fatalf("got the error %v, want one with %q", err, phrase)
		}
	}
}
