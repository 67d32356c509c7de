package kafka_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

// An origin is a topic, and how the next source on it is opened.
type origin struct {
	t        testing.TB
	settings config.KafkaSource
	env      connector.Env
}

func newOrigin(t testing.TB, c *kafkatest.Cluster, partitions int) (origin, string) {
	topic := c.Topic(partitions)
	return origin{t, config.KafkaSource{Brokers: c.Brokers, Topics: []string{topic}}, testEnv(t, "orders")}, topic
}

func (o origin) tryOpen() (connector.Source, error) {
	source, err := kafka.OpenSource(o.t.Context(), &config.Source{Kafka: &o.settings}, o.env)
	if err == nil {
		o.t.Cleanup(func() { must(o.t, source.Close()) })
	}
	return source, err
}

func (o origin) open() connector.Source {
	o.t.Helper()
	source, err := o.tryOpen()
	must(o.t, err)
	return source
}

// stamp writes records whose values are their timestamps.
func stamp(c *kafkatest.Cluster, topic string, millis ...int64) {
	client := c.Client()
	for _, at := range millis {
		c.Send(client, &kgo.Record{Topic: topic, Value: strconv.AppendInt(nil, at, 10), Timestamp: time.UnixMilli(at)})
	}
}

// first returns the next value, and its batch's Skipped.
func (c *consumer) first() (value string, skipped int64) {
	c.t.Helper()
	c.batch.Skipped = 0
	must(c.t, c.poll(func(connector.Record) {}, func(connector.Status) bool { return len(c.batch.Records) > 0 }))
	return string(c.batch.Records[0].Value), c.batch.Skipped
}

func (c *consumer) begins(value string, skipped int64) {
	c.t.Helper()
	gotValue, gotSkipped := c.first()
	equal(c.t, []any{value, skipped}, []any{gotValue, gotSkipped})
}

func TestStart(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		in, topic := newOrigin(t, c, 1)
		stamp(c, topic, 1000, 2000, 3000)
		from := func(start config.Start) *consumer {
			in.settings.Start = start
			return read(t, in.open(), 0, nil)
		}
		at := func(millis int64) config.Start { return config.Start{Time: time.UnixMilli(millis)} }
		from(config.Start{}).begins("1000", 0)
		from(at(500)).begins("1000", 0)
		from(at(1500)).begins("2000", 1500)
		equal(t, 3, from(at(9000)).Position().Offset)

		before := time.Now().UnixMilli()
		pinned := from(config.Start{Latest: true}).position()
		equal(t, 3, pinned.Offset)
		stamp(c, topic, 4000)
		in.env.Resumed = true
		r := read(t, in.open(), 0, pinned)
		if value, skipped := r.first(); value != "4000" || skipped < before {
			t.Errorf("read %s, with records skipped until %d", value, skipped)
		}
		stamp(c, topic, 5000)
		read(t, in.open(), 0, r.position()).begins("5000", 0)
		from(config.Start{Latest: true}).begins("1000", 0)

		in.env.Resumed = false
		c.DeleteBefore(topic, 0, 2)
		from(config.Start{}).begins("3000", 3001)
		from(at(1500)).begins("3000", 3001)

		in.settings.Start = config.Start{Latest: true}
		source := in.open()
		c.Grow(topic, 2)
		c.Produce(topic, 1, "added")
		read(t, source, 1, nil).begins("added", 0)
	})
}

func TestReset(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		in, topic := newOrigin(t, c, 1)
		stamp(c, topic, 1000)
		r := read(t, in.open(), 0, nil)
		r.expect("1000")
		stamp(c, topic, 2000, 3000)
		in.env.Resumed, in.env.Reset, in.settings.Start.Latest = true, true, true
		read(t, in.open(), 0, r.position()).begins("2000", 0)
		read(t, in.open(), 0, &connector.Position{Offset: 9, Detail: r.Position().Detail}).begins("1000", 1001)
		c.DeleteBefore(topic, 0, 2)
		read(t, in.open(), 0, r.position()).begins("3000", 3001)
		c.Recreate(topic, 1)
		stamp(c, topic, 7000, 8000)
		read(t, in.open(), 0, r.position()).begins("7000", 7001)
	})
}

func TestPartitionsShareLookups(t *testing.T) {
	t.Parallel()
	c := kafkatest.Embedded(t, kfake.NumBrokers(1))
	in, _ := newOrigin(t, c, 256)
	lookups := c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Observe: true, Count: -1})
	source := in.open()
	for _, p := range partitions(t, source) {
		_, err := tryRead(t, source, p, &connector.Position{})
		must(t, err)
	}
	equal(t, 2, lookups.Hits())
}
