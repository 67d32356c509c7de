package kafka_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

// A target is a topic, and how the next sink on it is opened.
type target struct {
	t          testing.TB
	cluster    *kafkatest.Cluster
	partitions int
	settings   config.KafkaSink
	env        connector.SinkEnv
}

func testEnv(t testing.TB, name string) connector.Env {
	state := connector.State{ID: rand.Text(), Holder: rand.Text()}
	return connector.Env{Job: "job-" + rand.Text()[:8], Name: name, State: state, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

func newTarget(t testing.TB, c *kafkatest.Cluster, partitions int, configs ...string) *target {
	table := connector.Table{Columns: []connector.Column{{Name: "id"}}, Key: []int{0}}
	settings := config.KafkaSink{Brokers: c.Brokers, Topic: c.Topic(partitions, configs...)}
	return &target{t, c, partitions, settings, connector.SinkEnv{Env: testEnv(t, "out"), Table: table}}
}

func (o *target) tryOpen() (connector.Writer, error) {
	sink, err := kafka.OpenSink(o.t.Context(), &config.Sink{Kafka: new(o.settings)}, o.env)
	if err != nil {
		return nil, err
	}
	o.t.Cleanup(func() { must(o.t, sink.Close()) })
	return sink.(connector.Writer), nil
}

func (o *target) open() connector.Writer {
	o.t.Helper()
	w, err := o.tryOpen()
	must(o.t, err)
	return w
}

// holds checks the committed records, as key=value in any order.
func (o *target) holds(want ...string) {
	o.t.Helper()
	var got []string
	for _, r := range o.cluster.Committed(o.settings.Topic, o.partitions) {
		got = append(got, string(r.Key)+"="+string(r.Value))
	}
	equal(o.t, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got)))
}

// keyed makes rows of keys and values in turn.
func keyed(pairs ...string) connector.Rows {
	var chunk []byte
	for pair := range slices.Chunk(pairs, 2) {
		chunk = connector.AppendRow(chunk, connector.Row{Key: rowwire.AppendText(nil, pair[0]), Value: []byte(pair[1])})
	}
	return connector.Rows{chunk}
}

// noise returns a JSON string that hardly compresses.
func noise(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(rand.Text())
	}
	return strconv.Quote(text.String())
}

func manyRows(count, keys int) (pairs, records []string) {
	for i := range count {
		key, value := "key"+strconv.Itoa(i%keys), fmt.Sprintf(`{"n":%d,"category":"home and garden","amount":%d.95,"windowEnd":1700000%06d}`, i, i*7919%1000, i)
		pairs, records = append(pairs, key, value), append(records, key+"="+value)
	}
	return pairs, records
}

func TestSinkPartitionsLikeJava(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		for _, delivery := range []string{"exactly-once", "at-least-once"} {
			out := newTarget(t, c, 7)
			out.settings.Delivery = delivery
			w := out.open()
			equal(t, connector.Traits{Immediate: delivery == "at-least-once"}, w.Traits())
			pairs, _ := manyRows(40_000, 100)
			pairs = append(pairs, "", "1", "é", "2", "key1", "")
			must(t, w.Write(t.Context(), 1, keyed(pairs[:200]...)))
			must(t, w.Write(t.Context(), 2, keyed(pairs[200:]...)))

			want, got := map[string][]string{}, map[string][]string{}
			for pair := range slices.Chunk(pairs, 2) {
				want[pair[0]] = append(want[pair[0]], pair[1])
			}
			java := kgo.StickyKeyPartitioner(nil).ForTopic(out.settings.Topic)
			for _, r := range c.Committed(out.settings.Topic, 7) {
				got[string(r.Key)] = append(got[string(r.Key)], string(r.Value))
				if r.Key == nil || java.Partition(r, 7) != int(r.Partition) || len(r.Value) == 0 && r.Value != nil {
					t.Fatalf("partition %d has the key %#v with the value %#v", r.Partition, r.Key, r.Value)
				}
			}
			equal(t, want, got)
		}
	})
}

func TestSinkSpreadsRowsWithNoKey(t *testing.T) {
	t.Parallel()
	out := newTarget(t, kafkatest.Embedded(t), 3)
	out.env.Table = connector.Table{}
	pairs, _ := manyRows(2000, 1)
	must(t, out.open().Write(t.Context(), 1, keyed(pairs...)))
	used, records := map[int32]bool{}, out.cluster.Committed(out.settings.Topic, 3)
	for _, r := range records {
		used[r.Partition] = true
		equal(t, nil, r.Key)
	}
	equal(t, []int{2000, 3}, []int{len(records), len(used)})
}

func TestSinkRestarts(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		out := newTarget(t, c, 2)
		first := out.open()
		must(t, first.Write(t.Context(), 3, keyed("a", "1")))

		out.env.State.Checkpoint = 2
		_, err := out.tryOpen()
		mentions(t, err, "older", "checkpoint 2", "checkpoint 3", "Restore")
		out.env.DryRun = true
		out.open()
		trial := *out
		trial.env.State, trial.env.DryRun = connector.State{}, false
		w := trial.open()
		must(t, w.Write(t.Context(), 0, keyed("trial", "1")))
		must(t, w.Write(t.Context(), 0, keyed("trial", "2")))
		must(t, first.Write(t.Context(), 4, keyed("b", "2")))

		out.env.State.Checkpoint, out.env.DryRun = 6, false
		second := out.open()
		mentions(t, first.Write(t.Context(), 5, keyed("stale", "0")), "second copy")
		must(t, second.Write(t.Context(), 4, keyed("b", "2")))
		must(t, second.Write(t.Context(), 6, keyed("c", "3")))
		must(t, second.Write(t.Context(), 7, nil))
		out.holds("a=1", "b=2", "c=3", "trial=1", "trial=2")
	})
}

func TestSinkAbortsWhatACrashLeft(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		out := newTarget(t, c, 1, "max.message.bytes", "2000")
		out.env.State.Checkpoint = 1
		err := out.open().Write(t.Context(), 1, keyed("a", "1", "big", noise(5000), "c", "3"))
		mentions(t, err, `key "big"`, "max.message.bytes", "--set sinks.out.on_error=skip")

		var skipped []string
		out.env.Skip = func(line []byte) error { skipped = append(skipped, string(line)); return nil }
		pairs, want := manyRows(500, 500)
		big := noise(5000)
		must(t, out.open().Write(t.Context(), 1, keyed(slices.Insert(pairs, 400, "big", big)...)))
		out.holds(want...)
		if len(skipped) != 1 || !strings.HasSuffix(skipped[0], `"key":"big","row":`+big+"}\n") {
			t.Errorf("skipped %.300q", skipped)
		}
	})
}

func TestCompactedTopicNeedsKeys(t *testing.T) {
	t.Parallel()
	out := newTarget(t, kafkatest.Real(t), 1, "cleanup.policy", "compact")
	out.env.Table.Columns[0].Nullable = true
	var chunk []byte
	for _, key := range []string{"a", "", "b", "c", ""} {
		row := connector.Row{Key: rowwire.AppendBool(nil, key != ""), Value: []byte("1")}
		if key != "" {
			row.Key = rowwire.AppendText(row.Key, key)
		}
		chunk = connector.AppendRow(chunk, row)
	}
	mentions(t, out.open().Write(t.Context(), 1, connector.Rows{chunk}), "a row with no key", "Compacted topic")
	skipped := 0
	out.env.Skip = func([]byte) error { skipped++; return nil }
	must(t, out.open().Write(t.Context(), 1, connector.Rows{chunk}))
	out.holds("a=1", "b=1", "c=1")
	equal(t, 2, skipped)
}

// Each request of a transaction in turn takes effect and loses its answer.
func TestSinkLosesAnswers(t *testing.T) {
	t.Parallel()
	for _, delivery := range []string{"exactly-once", "at-least-once"} {
		var network kafkatest.Network
		c := kafkatest.Embedded(t, network.Option())
		out := newTarget(t, c, 1)
		out.settings.Delivery = delivery
		w := out.open()
		keys := []kmsg.Key{kmsg.Produce, kmsg.AddPartitionsToTxn, kmsg.AddOffsetsToTxn, kmsg.TxnOffsetCommit, kmsg.EndTxn}
		if w.Traits().Immediate {
			keys = keys[:1]
		}
		var want []string
		for i, key := range keys {
			var lost atomic.Bool
			c.Fake.ControlKey(int16(key), func(kmsg.Request) (kmsg.Response, error, bool) {
				c.Fake.DropControl()
				network.Mend()
				lost.Store(true)
				return nil, nil, false
			})
			must(t, w.Write(t.Context(), uint64(i+1), keyed(key.Name(), "1")))
			equal(t, true, lost.Load())
			want = append(want, key.Name()+"=1")
		}
		out.holds(want...)
	}
}

// transactionFaults each disturb the next transaction.
func transactionFaults(c *kafkatest.Cluster, network *kafkatest.Network) []func() {
	fault := func(key kmsg.Key, err *kerr.Error) func() {
		return func() { c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{key}, Err: err}) }
	}
	return []func(){
		c.Fake.ShufflePartitionLeaders, c.Fake.RehashCoordinators,
		func() { network.Cut(); time.AfterFunc(300*time.Millisecond, network.Mend) },
		fault(kmsg.Produce, kerr.NotEnoughReplicas), fault(kmsg.Produce, kerr.RequestTimedOut),
		fault(kmsg.Produce, kerr.InvalidProducerEpoch), fault(kmsg.EndTxn, kerr.ProducerFenced), // as after a timeout
		fault(kmsg.AddPartitionsToTxn, kerr.InvalidProducerIDMapping), fault(kmsg.AddPartitionsToTxn, kerr.ConcurrentTransactions),
		fault(kmsg.TxnOffsetCommit, kerr.CoordinatorLoadInProgress),
	}
}

func TestSinkOutlastsFaults(t *testing.T) {
	t.Parallel()
	var network kafkatest.Network
	c := kafkatest.Embedded(t, network.Option())
	out := newTarget(t, c, 5)
	w := out.open()
	faults := transactionFaults(c, &network)
	pairs, want := manyRows(20*len(faults), 1000)
	for i, inject := range faults {
		inject()
		must(t, w.Write(t.Context(), uint64(i+1), keyed(pairs[40*i:][:40]...)))
	}
	out.holds(want...)

	c.Recreate(out.settings.Topic, 2)
	out.partitions = 2
	must(t, w.Write(t.Context(), 50, keyed(pairs...)))
	out.holds(want...)

	c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.TopicAuthorizationFailed})
	mentions(t, w.Write(t.Context(), 51, keyed("a", "1")), "not authorized to write topic")
	network.Cut()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	mentions(t, w.Write(ctx, 51, keyed("a", "1")), context.DeadlineExceeded.Error())
	network.Mend()
}

func TestSinkAndGroupOnKafka28(t *testing.T) {
	t.Parallel()
	out := newTarget(t, kafkatest.Embedded(t, kfake.MaxVersions(kversion.V2_8_0())), 1)
	must(t, out.open().Write(t.Context(), 1, keyed("a", "1")))
	in := origin{t, config.KafkaSource{Brokers: out.settings.Brokers, Topics: []string{out.settings.Topic}}, out.env.Env}
	read(t, in.open(), 0, nil).expect("1")
}

func TestSinkMissingTopic(t *testing.T) {
	t.Parallel()
	out := newTarget(t, kafkatest.Embedded(t), 1)
	out.settings.Topic += "s"
	_, err := out.tryOpen()
	mentions(t, err, "does not exist", "did you mean")
}
