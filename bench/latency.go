package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// The feed for order_stats. Its event time runs 300 times as fast as the clock, so that a window
// of a minute closes five times a second.
const (
	feedRate       = 100_000 // events a second
	feedEvents     = 70 * feedRate
	feedPartitions = 4
	categories     = 20
	firstMillis    = 1_704_067_200_000 // a whole minute
	stepMillis     = 3
	windowMillis   = 60_000
	boundMillis    = 10_000
	windowEvents   = windowMillis / stepMillis

	// closingLag is how far the event that closes a window is behind the next window's first: it
	// takes the last of the partitions past the bound.
	closingLag = (boundMillis+stepMillis-1)/stepMillis + feedPartitions - 1

	settleFor = 3 * time.Second
	idleFor   = 20 * time.Second
)

// latency writes a table of how soon order_stats answers, and of what it costs when idle.
func (b *bench) latency(ctx context.Context, out io.Writer, events int64) error {
	windows := int((cmp.Or(events, feedEvents) - closingLag - 1) / windowEvents)
	if windows < 2 {
		return fmt.Errorf("--latency needs --events above %d", 2*windowEvents+closingLag)
	}
	w, err := loadWorkload(filepath.Join(b.root, "_workloads", "order_stats", "workload.yaml"))
	if err != nil {
		return err
	}
	if err := b.startBroker(ctx); err != nil {
		return err
	}
	fmt.Fprintln(out, "| delivery | events a second | windows | p50, ms | p99, ms | most, ms | idle, % of a core |\n| --- | --: | --: | --: | --: | --: | --: |")
	for _, delivery := range []string{"at-least-once", "exactly-once"} {
		log.Print("latency: ", delivery)
		f := &feed{
			at:   topics{brokers: b.broker.address, id: b.broker.newName()},
			sent: make([]time.Time, windows), read: make([][]time.Time, windows), running: make(chan struct{}),
		}
		f.at.inputs = f.at.id + "-"
		if err := f.measure(ctx, b, w, delivery); err != nil {
			return fmt.Errorf("%s: %w", delivery, err)
		}
		// The first seventh warms the broker up.
		first := max(1, windows/7)
		delays := f.delays(first)
		fmt.Fprintf(out, "| %s | %.0f | %d | %.1f | %.1f | %.1f | %.2f |\n", delivery,
			float64((windows-first)*windowEvents)/f.sent[windows-1].Sub(f.sent[first-1]).Seconds(), windows-first,
			percentile(delays, 50), percentile(delays, 99), percentile(delays, 100), 100*f.idle)
	}
	return nil
}

// A feed is one run of a job on live events.
type feed struct {
	at      topics
	sent    []time.Time   // for each window, when the event that closes it went to the producer
	read    [][]time.Time // and when each of its rows arrived
	running chan struct{} // closed when the first window's rows have arrived
	idle    float64       // the share of a core that the job used afterwards
}

func (f *feed) measure(ctx context.Context, b *bench, w *workload, delivery string) error {
	command, err := streamgen{}.command(ctx, b, w, kafkaPath)
	if err != nil {
		return err
	}
	if _, f.at.ends, err = loadEnds(w.file("job.yaml")); err != nil {
		return err
	}
	settings := kafkaSettings(f.at, "delivery="+delivery)
	dir := filepath.Join(b.scratch, f.at.id)
	if err := errors.Join(os.Mkdir(dir, 0o755),
		b.broker.createTopic(ctx, f.input(), feedPartitions), b.broker.createTopic(ctx, f.at.output(), outputPartitions)); err != nil {
		return err
	}

	ctx, stop := context.WithCancelCause(ctx)
	var output bytes.Buffer
	job := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], settings, []string{"--set", "sources.orders.watermark.emit=on-event"})...)
	job.Dir, job.Stderr = dir, &output
	if err := job.Start(); err != nil {
		stop(err)
		return err
	}
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer stop(nil)
	tasks.Go(func() {
		err := job.Wait()
		stop(errors.Join(errors.New("the job ended"), err, errors.New(lastWords(output.String()))))
	})
	tasks.Go(func() {
		if err := f.produce(ctx, b.broker); err != nil {
			stop(err)
		}
	})
	if err = f.consume(ctx, b.broker); err == nil {
		f.idle, err = idleShare(ctx, job.Process.Pid)
	}
	return cmp.Or(context.Cause(ctx), err)
}

func (f *feed) input() string { return f.at.inputs + "orders" }

// produce sends what is due about once a millisecond. Its clock starts once the job has answered.
func (f *feed) produce(ctx context.Context, k *broker) error {
	producer, err := k.connect(kgo.ProducerLinger(0), kgo.ProducerBatchCompression(kgo.Lz4Compression()))
	if err != nil {
		return err
	}
	defer producer.Close()
	acks, topic, next := kgo.AbortingFirstErrPromise(producer), f.input(), 0
	sendUpTo := func(last int) {
		for ; next <= last; next++ {
			order := fmt.Appendf(nil, `{"orderId":"o-%d","userId":"u%d","category":"category-%d","amount":%d.25,"eventTime":%d,"isTest":false}`,
				next, next*7919%1_000_000, next/feedPartitions%categories, next%500, firstMillis+next*stepMillis)
			if n := next - closingLag; n > 0 && n%windowEvents == 0 {
				f.sent[n/windowEvents-1] = time.Now()
			}
			producer.Produce(ctx, &kgo.Record{Topic: topic, Partition: int32(next % feedPartitions), Value: order}, acks.Promise())
		}
	}
	sendUpTo(windowEvents + closingLag)
	select {
	case <-f.running:
	case <-ctx.Done():
	}
	began, first, last := time.Now(), next, len(f.sent)*windowEvents+closingLag
	for next <= last && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
		sendUpTo(min(last, first+int(time.Since(began).Seconds()*feedRate)))
	}
	return errors.Join(producer.Flush(ctx), acks.Err())
}

// consume reads and checks the rows of every window.
func (f *feed) consume(ctx context.Context, k *broker) error {
	consumer, err := k.consume(f.at.output())
	if err != nil {
		return err
	}
	defer consumer.Close()
	for missing := len(f.read) * categories; missing > 0; {
		records, err := poll(ctx, consumer)
		if err != nil {
			return err
		}
		now := time.Now()
		for _, r := range records {
			if r.Attrs.IsControl() {
				continue
			}
			var row struct{ WindowStart, Orders int }
			if err := json.Unmarshal(r.Value, &row); err != nil {
				return err
			}
			i := (row.WindowStart - firstMillis) / windowMillis
			if i < 0 || i >= len(f.read) || len(f.read[i]) == categories || row.Orders != windowEvents/categories {
				return fmt.Errorf("a wrong or repeated row: %s", r.Value)
			}
			f.read[i] = append(f.read[i], now)
			missing--
			if i == 0 && len(f.read[i]) == categories {
				close(f.running)
			}
		}
	}
	return nil
}

// delays returns the sorted milliseconds that rows took, from that window on.
func (f *feed) delays(first int) []float64 {
	var delays []float64
	for i := first; i < len(f.read); i++ {
		for _, read := range f.read[i] {
			delays = append(delays, read.Sub(f.sent[i]).Seconds()*1000)
		}
	}
	slices.Sort(delays)
	return delays
}

func percentile(sorted []float64, p float64) float64 {
	return sorted[int(math.Ceil(p*float64(len(sorted))/100))-1]
}

// idleShare returns the share of a core that a process uses once it has settled.
func idleShare(ctx context.Context, pid int) (float64, error) {
	var used [2]float64
	for i, wait := range []time.Duration{settleFor, idleFor} {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return 0, ctx.Err()
		}
		var err error
		if used[i], err = cpuSeconds(pid); err != nil {
			return 0, err
		}
	}
	return (used[1] - used[0]) / idleFor.Seconds(), nil
}
