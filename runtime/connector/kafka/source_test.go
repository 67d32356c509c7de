package kafka_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

var codecs = map[string]kgo.CompressionCodec{
	"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
	"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

func each(t *testing.T, test func(*testing.T, *kafkatest.Cluster)) {
	t.Parallel()
	kafkatest.Each(t, test)
}

func TestCodecs(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(1)
		var want []string
		for _, codec := range codecs {
			values := numbered(3000, 120)
			c.Send(c.Client(kgo.ProducerBatchCompression(codec)), kafkatest.Records(topic, 0, values...)...)
			want = append(want, values...)
		}
		equal(t, want, read(t, open(t, c, bounded, topic), 0, nil).until(connector.Finished))
	})
}

// A broker that recompresses writes what the Java client would.
func TestJavaCodecs(t *testing.T) {
	t.Parallel()
	c := kafkatest.Real(t)
	for _, codec := range []string{"gzip", "snappy", "lz4", "zstd"} {
		topic, want := c.Topic(1, "compression.type", codec), numbered(5000, 120)
		c.Produce(topic, 0, want...)
		equal(t, want, read(t, open(t, c, bounded, topic), 0, nil).until(connector.Finished))
	}
}

func TestRecordFields(t *testing.T) {
	type fields struct {
		Key, Value, Header []byte
		Offset, Timestamp  int64
	}
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		created, appended := c.Topic(1), c.Topic(1, "message.timestamp.type", "LogAppendTime")
		began := time.Now().UnixMilli()
		headers := []kgo.RecordHeader{{Key: "h", Value: []byte("old")}, {Key: "h", Value: []byte("new")}}
		c.Send(c.Client(),
			&kgo.Record{Topic: created, Key: []byte("k"), Value: []byte("v"), Headers: headers, Timestamp: time.UnixMilli(70_000)},
			&kgo.Record{Topic: created, Key: []byte("tombstone"), Timestamp: time.UnixMilli(10_000)},
			&kgo.Record{Topic: created, Value: []byte("timeless"), Timestamp: time.UnixMilli(-1)},
			&kgo.Record{Topic: appended, Value: []byte("v"), Timestamp: time.UnixMilli(70_000)})
		source := open(t, c, bounded, created, appended)
		var got []fields
		for index := range 2 {
			must(t, read(t, source, index, nil).poll(func(r connector.Record) {
				header, _ := r.Headers.Get("h")
				got = append(got, fields{slices.Clone(r.Key), slices.Clone(r.Value), slices.Clone(header), r.Offset, r.Timestamp})
			}, func(status connector.Status) bool { return status == connector.Finished }))
		}
		equal(t, []fields{
			{[]byte("k"), []byte("v"), []byte("new"), 0, 70_000},
			{[]byte("tombstone"), nil, nil, 1, 10_000},
			{nil, []byte("timeless"), nil, 2, connector.NoTimestamp},
		}, got[:3])
		if c.Fake == nil && got[3].Timestamp < began { // the embedded broker ignores the setting
			t.Errorf("got the timestamp %d, want the broker's, from %d on", got[3].Timestamp, began)
		}
	})
}

func TestTransactions(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(1)
		begin := func(values ...string) func(bool) { return c.Begin(kafkatest.Records(topic, 0, values...)...) }
		begin("10:1")(true)
		r := read(t, open(t, c, live, topic), 0, nil)
		r.expect("10:1")
		equal(t, nil, r.until(connector.CaughtUp))

		endAborted, endCommitted := begin("500:2"), begin("20:4", "70:0")
		c.Produce(topic, 0, "plain")
		endCommitted(true)
		equal(t, nil, r.until(connector.Waiting)) // held up by an open transaction is not caught up
		equal(t, []string{"10:1"}, read(t, open(t, c, bounded, topic), 0, nil).until(connector.Finished))

		endAborted(false)
		r.expect("20:4", "70:0", "plain")
		equal(t, nil, r.until(connector.CaughtUp))
		equal(t, 8, r.Position().Offset) // past three markers

		want := []string{"10:1", "20:4", "70:0", "plain"}
		equal(t, want, read(t, open(t, c, bounded, topic), 0, nil).until(connector.Finished))
	})
}

func TestAbortedAcrossFetches(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(1)
		c.Begin(kafkatest.Records(topic, 0, numbered(3000, 1000)...)...)(false)
		c.Produce(topic, 0, "kept")
		read(t, open(t, c, live, topic), 0, nil).expect("kept")
	})
}

func TestCompactedGaps(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(1, "cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0")
		producer := c.Client()
		for _, keys := range [][]string{{"a", "b", "c"}, {"c"}, {"a", "c"}, {"z"}} {
			records := kafkatest.Records(topic, 0, keys...)
			for _, r := range records {
				r.Key = r.Value
			}
			c.Send(producer, records...)
			time.Sleep(5 * time.Millisecond) // so that each has a segment of its own
		}
		for {
			if c.Fake != nil {
				c.Fake.Compact()
			}
			r := read(t, open(t, c, bounded, topic), 0, nil)
			if got := r.until(connector.Finished); len(got) <= 4 {
				equal(t, []string{"b", "a", "c", "z"}, got)
				equal(t, 7, r.Position().Offset)
				return
			}
			time.Sleep(200 * time.Millisecond)
		}
	})
}

func TestBoundedEndsWhereItOpened(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(2)
		c.Produce(topic, 0, "a", "b")
		source := open(t, c, bounded, topic)
		c.Produce(topic, 0, "c")
		c.Produce(topic, 1, "d")
		c.Grow(topic, 3)
		equal(t, 2, len(partitions(t, source)))
		equal(t, []string{"a", "b"}, read(t, source, 0, nil).until(connector.Finished))
		equal(t, nil, read(t, source, 1, nil).until(connector.Finished))
	})
}

func TestResume(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, want := c.Topic(1), numbered(2000, 20)
		c.Send(c.Client(kgo.ProducerBatchCompression(kgo.Lz4Compression())), kafkatest.Records(topic, 0, want...)...)
		at := read(t, open(t, c, live, topic), 0, nil).position()
		var got []string
		for len(got) < len(want) {
			r := read(t, open(t, c, live, topic), 0, at)
			must(t, r.poll(
				func(r connector.Record) { got = append(got, string(r.Value)) },
				func(status connector.Status) bool { return status == connector.Ready }))
			at = r.position()
		}
		equal(t, want, got)
		equal(t, nil, read(t, open(t, c, bounded, topic), 0, at).until(connector.Finished))

		source := open(t, c, live, topic)
		at.Detail[0]++
		_, err := tryRead(t, source, partitions(t, source)[0], at)
		mentions(t, err, "unknown format")

		read(t, source, 0, nil)
		_, err = tryRead(t, source, partitions(t, source)[0], nil)
		mentions(t, err, "already being read")
	})
}

func TestAddedPartitions(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		a, b := c.Topic(1), c.Topic(1)
		source := open(t, c, live, a, b, a)
		want := []connector.Partition{{Name: a + " partition 0", Topic: a}, {Name: b + " partition 0", Topic: b, Rank: 1 << 16}}
		equal(t, want, partitions(t, source))
		c.Grow(a, 2)
		c.Produce(a, 1, "new")
		want = slices.Insert(want, 1, connector.Partition{Name: a + " partition 1", Topic: a, Number: 1, Rank: 1})
		equal(t, want, partitions(t, source))
		read(t, source, 1, nil).expect("new")
	})
}

// With this many partitions every batch is above the fetch size, and those not yet polled are full.
func TestLargeBatchesAndPausedPartitions(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, want := c.Topic(64), numbered(3, 600_000)
		source := open(t, c, live, topic)
		var readers []*consumer
		for p := range 6 {
			c.Produce(topic, p, want...)
		}
		for p := range 8 {
			readers = append(readers, read(t, source, p, nil))
		}
		for _, r := range slices.Backward(readers[:6]) {
			r.expect(want...)
		}
		for p := range 8 {
			equal(t, nil, readers[p].until(connector.CaughtUp))
			c.Produce(topic, p, want[0])
			readers[p].expect(want[0])
		}
	})
}

func TestRetention(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(1)
		c.Produce(topic, 0, "0", "1", "2")
		r := read(t, open(t, c, bounded, topic), 0, nil)
		r.until(connector.Finished)
		c.Produce(topic, 0, "3", "4", "5", "6", "7", "8", "9")
		c.DeleteBefore(topic, 0, 7)

		source := open(t, c, live, topic)
		_, err := tryRead(t, source, partitions(t, source)[0], r.position())
		mentions(t, err, topic+" partition 0", "offsets 3 to 6", "--reset orders")
		if _, ok := errors.AsType[*kafka.LostError](err); !ok {
			t.Errorf("got a %T, want a *kafka.LostError", err)
		}
		equal(t, []string{"7", "8", "9"}, read(t, open(t, c, bounded, topic), 0, nil).until(connector.Finished))

		c.DeleteBefore(topic, 0, 10)
		r = read(t, open(t, c, bounded, topic), 0, nil)
		equal(t, nil, r.until(connector.Finished))
		equal(t, 10, r.Position().Offset)
	})
}

func testRecreated(t *testing.T, c *kafkatest.Cluster) {
	topic := c.Topic(1)
	c.Produce(topic, 0, "old")
	r := read(t, open(t, c, live, topic), 0, nil)
	r.expect("old")
	c.Recreate(topic, 1)
	c.Produce(topic, 0, "new", "and", "longer")
	mentions(t, r.failure(), topic, "recreated", "--reset orders")

	source := open(t, c, live, topic)
	_, err := tryRead(t, source, partitions(t, source)[0], r.position())
	mentions(t, err, topic, "recreated", "--reset orders")
}

func TestRecreatedTopic(t *testing.T) { each(t, testRecreated) }

func TestPositionPastTheEnd(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(1)
		c.Produce(topic, 0, "a")
		r := read(t, open(t, c, bounded, topic), 0, nil)
		r.until(connector.Finished)
		for _, detail := range [][]byte{nil, r.Position().Detail} {
			source := open(t, c, bounded, topic)
			_, err := tryRead(t, source, partitions(t, source)[0], &connector.Position{Offset: 5, Detail: detail})
			mentions(t, err, "truncated below offset 5", "--reset orders")
		}
	})
}

func TestMissingTopic(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(1)
		_, err := tryOpen(t, []string{strings.Join(c.Brokers, ", ")}, live, topic, topic+"s")
		mentions(t, err, fmt.Sprintf("%q does not exist", topic+"s"), fmt.Sprintf("%q", topic))
	})
}
