//go:build unix

package kafka_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

func cpu(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// orders makes a topic of 120-byte records.
func orders(b *testing.B, c *kafkatest.Cluster, partitions, count int, options ...kgo.Opt) string {
	topic, random := c.Topic(partitions), rand.New(rand.NewPCG(1, 2))
	producer := c.Client(append(options, kgo.ProducerLinger(time.Second), kgo.MaxBufferedRecords(100_000))...)
	defer producer.Close()
	for i := range count {
		value := fmt.Appendf(nil, `{"orderId":"order-%010d","category":"category-%02d","amount":%3d.%02d,"eventTime":%d,"isTest":false,"v":%3d}`,
			i, random.IntN(50), random.IntN(1000), random.IntN(100), 1700000000000+i, random.IntN(10))
		producer.Produce(b.Context(), &kgo.Record{Topic: topic, Partition: int32(i % partitions), Value: value}, nil)
	}
	must(b, producer.Flush(b.Context()))
	return topic
}

// drain polls all partitions in turn from one goroutine, and calls midway once if it is not nil.
func drain(b *testing.B, source connector.Source, want int, midway func()) {
	woken := make(chan struct{}, 1)
	var readers []connector.Reader
	for _, p := range partitions(b, source) {
		r, err := source.Read(b.Context(), p, nil, func() {
			select {
			case woken <- struct{}{}:
			default:
			}
		})
		must(b, err)
		readers = append(readers, r)
	}
	var batch connector.Batch
	count := 0
	for len(readers) > 0 {
		moved := false
		readers = slices.DeleteFunc(readers, func(r connector.Reader) bool {
			batch.Records = batch.Records[:0]
			status, err := r.Poll(&batch)
			if err != nil {
				b.Fatal(err)
			}
			count += len(batch.Records)
			moved = moved || status != connector.Waiting
			return status == connector.Finished
		})
		if midway != nil && count > want/3 {
			midway()
			midway = nil
		}
		if !moved {
			<-woken
		}
	}
	equal(b, want, count)
	must(b, source.Close())
}

// BenchmarkBacklog reports this process's CPU for each record, and its memory once polling pauses.
func BenchmarkBacklog(b *testing.B) {
	for _, shape := range []struct {
		codec                          string
		partitions, batchBytes, number int
	}{
		{"none", 4, 16 << 10, 2e6}, {"lz4", 4, 16 << 10, 2e6}, {"snappy", 4, 16 << 10, 2e6}, {"zstd", 4, 16 << 10, 2e6}, {"gzip", 4, 16 << 10, 2e6},
		{"none", 256, 16 << 10, 2e6}, {"lz4", 256, 16 << 10, 2e6}, {"none", 4, 512, 2e5},
	} {
		b.Run(fmt.Sprintf("%s/partitions=%d/batch=%d", shape.codec, shape.partitions, shape.batchBytes), func(b *testing.B) {
			c := kafkatest.Real(b)
			topic := orders(b, c, shape.partitions, shape.number,
				kgo.ProducerBatchCompression(codecs[shape.codec]), kgo.ProducerBatchMaxBytes(int32(shape.batchBytes)))
			liveHeap()
			before, held := liveHeap(), int64(0)
			drain(b, open(b, c, bounded, topic), shape.number, func() {
				time.Sleep(time.Second)
				held = liveHeap() - before
			})
			b.ReportAllocs()
			began := cpu(b)
			for b.Loop() {
				drain(b, open(b, c, bounded, topic), shape.number, nil)
			}
			b.ReportMetric(float64(cpu(b)-began)/float64(b.N*shape.number), "cpu-ns/record")
			b.ReportMetric(float64(held)/(1<<20), "held-MiB")
		})
	}
}

// BenchmarkTail reports the CPU of an idle source, and the time from producing a record to polling it.
func BenchmarkTail(b *testing.B) {
	c := kafkatest.Real(b)
	topic := c.Topic(16)
	source := open(b, c, live, topic)
	var readers []*consumer
	for p := range 16 {
		c.Produce(topic, p, "first")
		readers = append(readers, read(b, source, p, nil))
		readers[p].until(connector.CaughtUp)
	}
	time.Sleep(time.Second)
	began := cpu(b)
	time.Sleep(4 * time.Second)
	idle := float64(cpu(b)-began) / float64(4*time.Second)
	for p := 0; b.Loop(); p = (p + 1) % len(readers) {
		c.Produce(topic, p, "next")
		readers[p].expect("next")
	}
	b.ReportMetric(100*idle, "idle-cpu-%")
}

func BenchmarkSink(b *testing.B) {
	c := kafkatest.Real(b)
	for _, count := range []int{1, 200_000} {
		b.Run(fmt.Sprintf("rows=%d", count), func(b *testing.B) {
			w := newTarget(b, c, 4).open()
			pairs, _ := manyRows(count, count)
			rows, checkpoint := keyed(pairs...), uint64(1)
			must(b, w.Write(b.Context(), checkpoint, rows))
			b.ReportAllocs()
			began := cpu(b)
			for b.Loop() {
				checkpoint++
				must(b, w.Write(b.Context(), checkpoint, rows))
			}
			b.ReportMetric(float64(cpu(b)-began)/float64(b.N*count), "cpu-ns/row")
		})
	}
}

// BenchmarkPublish reports this process's CPU for a checkpoint of one of 8 shards, with a letter of 4 KiB sent to each and read.
func BenchmarkPublish(b *testing.B) {
	const count = 8
	s, texts := founded(b, kafkatest.Real(b), count), slices.Repeat([]string{noise(4 << 10)}, count)
	var posts []connector.Post
	var readers []*addressee
	for shard := range count {
		posts = append(posts, s.take(shard))
		readers = append(readers, mailbox(b, posts[shard], nil))
	}
	began, n := cpu(b), 0
	for ; b.Loop(); n++ {
		must(b, publish(b.Context(), posts[n%count], n+1, texts...))
		for _, reader := range readers {
			_, err := reader.next()
			must(b, err)
		}
	}
	b.ReportMetric(float64(cpu(b)-began)/float64(n)/1e3, "cpu-µs/checkpoint")
}
