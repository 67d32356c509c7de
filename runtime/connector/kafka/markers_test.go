package kafka_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/records"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

const (
	offsetsTopic   = "__consumer_offsets"
	mendingTimeout = 15*time.Minute - time.Millisecond
)

// Transactions end while their second partition has no leader, and then while the ledger has none either.
func TestSinkMendsSkippedMarkers(t *testing.T) {
	t.Parallel()
	c, _ := privateBroker(t)
	newTarget(t, c, 1).open() // so that the coordinators are on the first broker
	second := newSecondBroker(t, c)
	split := func() *target {
		out := newTarget(t, c, 2, "max.message.bytes", "2000")
		second.lead(out.settings.Topic, 1, 0)
		second.lead(out.settings.Topic, 2, 1)
		return out
	}
	for _, ledgerBroker := range []int32{1, 2} {
		second.lead(offsetsTopic, ledgerBroker, 0)
		committed, aborted, interrupted, torn := begin(split()), begin(split()), begin(split()), begin(split())

		// A running sink hands over its last row as rejected, and commits once the broker is down.
		running, midway, down, written := split(), make(chan struct{}), make(chan struct{}), make(chan error)
		running.env.Skip = func([]byte) error { close(midway); <-down; return nil }
		w := running.open()
		go func() { written <- w.Write(t.Context(), 1, keyed("a", "1", "d", "2", "d", noise(4000))) }()
		<-midway
		second.stop()
		close(down)
		for _, p := range []*predecessor{committed, aborted, interrupted, torn} {
			must(t, p.End(t.Context(), p != aborted))
		}
		second.start()
		must(t, <-written)
		running.holds("a=1", "d=2")

		for _, p := range []*predecessor{interrupted, torn} {
			p.insist(func() error { return p.Init(t.Context(), mendingTimeout) })
			p.insist(func() error { return p.Add(t.Context(), p.out.settings.Topic, []int32{1}) })
		}
		for _, p := range []*predecessor{committed, aborted, interrupted} {
			must(t, p.out.open().Write(t.Context(), 1, keyed("a", "1", "d", "2")))
			p.out.holds("a=1", "d=2")
		}
		must(t, torn.End(t.Context(), false)) // as its timeout would
		_, err := torn.out.tryOpen()
		mentions(t, err, "only in part", "forceTerminateTransaction --transactionalId "+torn.id)
		must(t, torn.Init(t.Context(), time.Minute)) // as that command does
		torn.out.open()
	}
}

// The embedded broker skips no markers, so it only pretends that the ledger lacks one.
func TestSinkRepeatsTheOutcome(t *testing.T) {
	t.Parallel()
	for state, commit := range map[string]bool{client.Committed: true, client.Aborted: false} {
		c := kafkatest.Embedded(t)
		p := begin(newTarget(t, c, 2))
		must(t, p.End(t.Context(), commit))
		asked := 0
		c.Fake.ControlKey(int16(kmsg.DescribeTransactions), func(req kmsg.Request) (kmsg.Response, error, bool) {
			if asked++; commit && asked == 1 { // a remnant of a commit is worth asking twice
				c.Fake.KeepControl()
			} else {
				c.Fake.DropControl()
			}
			resp := req.ResponseKind().(*kmsg.DescribeTransactionsResponse)
			resp.TransactionStates = []kmsg.DescribeTransactionsResponseTransactionState{{State: state, ProducerID: p.ID, ProducerEpoch: p.Epoch}}
			return resp, nil, true
		})
		var mu sync.Mutex
		var ends []bool
		c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.EndTxn}, Observe: true, Count: -1, When: func(req kmsg.Request) bool {
			mu.Lock()
			defer mu.Unlock()
			ends = append(ends, req.(*kmsg.EndTxnRequest).Commit)
			return false
		}}, kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetFetch}, Err: kerr.UnstableOffsetCommit, Count: -1, When: func(req kmsg.Request) bool {
			mu.Lock()
			defer mu.Unlock()
			return req.(*kmsg.OffsetFetchRequest).RequireStable && len(ends) == 0
		}})
		must(t, p.out.open().Write(t.Context(), 1, keyed("a", "1", "d", "2")))
		p.out.holds("a=1", "d=2")
		mu.Lock()
		equal(t, commit, ends[0])
		mu.Unlock()
	}
}

// A predecessor is a run of a target's job that dies with its transaction.
type predecessor struct {
	*client.Producer
	out *target
	id  string
}

// begin does all of checkpoint 1 but end its transaction. It has a row in each of two partitions.
func begin(out *target) *predecessor {
	t, ctx, topic := out.t, out.t.Context(), out.settings.Topic
	out.env.State.Checkpoint = 1
	c, err := client.New(out.settings.Brokers, "predecessor", config.KafkaSecurity{})
	must(t, err)
	t.Cleanup(c.Close)
	p := &predecessor{out: out, id: fmt.Sprintf("streamgen-%s-%s-%s", out.env.Job, out.env.Name, out.env.State.ID)}
	p.Producer = c.Producer(p.id)
	p.insist(func() error { return p.Init(ctx, 5*time.Minute) })
	p.insist(func() error { return p.Add(ctx, topic, []int32{0, 1}) })
	for number, key := range []string{"a", "d"} {
		var batch records.Builder
		batch.Add([]byte(key), []byte(strconv.Itoa(number+1)), nil, time.Now().UnixMilli())
		parts := []client.ProducePart{{Number: int32(number), Batch: batch.AppendBatch(nil, p.Producer.Producer, 0)}}
		p.insist(func() error {
			topics, err := c.Topics(ctx, []string{topic})
			must(t, err)
			p.Produce(ctx, topics[topic].Partitions[number].Leader, topic, parts)
			return parts[0].Err
		})
	}
	p.insist(func() error { return p.Record(ctx, c.Group(p.id), client.Commit{Topic: topic, Offset: 1}) })
	return p
}

func (p *predecessor) insist(try func() error) {
	p.out.t.Helper()
	must(p.out.t, client.Retry(p.out.t.Context(), try))
}

// A secondBroker joins a private one, with the same installation.
type secondBroker struct {
	t       *testing.T
	admin   kmsg.Requestor
	dir     string
	process *exec.Cmd
}

func newSecondBroker(t *testing.T, first *kafkatest.Cluster) *secondBroker {
	b := &secondBroker{t: t, admin: first.Client(), dir: t.TempDir()}
	_, text, _ := net.SplitHostPort(first.Brokers[0])
	port, _ := strconv.Atoi(text)
	for name, content := range map[string]string{
		"data/meta.properties": fmt.Sprintf("version=1\nnode.id=2\ncluster.id=%s\n", *b.describe(offsetsTopic).ClusterID),
		"server.properties": fmt.Sprintf("process.roles=broker\nnode.id=2\nlisteners=PLAINTEXT://%s\ncontroller.listener.names=CONTROLLER\n"+
			"controller.quorum.voters=1@%s\nlog.dirs=%s/data\nlog.cleaner.dedupe.buffer.size=16777216\n"+
			"offsets.topic.num.partitions=1\ntransaction.state.log.num.partitions=1\n", loopback(port+2), loopback(port+1), b.dir),
	} {
		must(t, os.MkdirAll(filepath.Join(b.dir, "data"), 0o777))
		must(t, os.WriteFile(filepath.Join(b.dir, name), []byte(content), 0o666))
	}
	t.Cleanup(b.stop)
	b.start()
	return b
}

func (b *secondBroker) start() {
	cache, err := os.UserCacheDir()
	must(b.t, err)
	installed, _ := filepath.Glob(filepath.Join(cache, "streamgen", "kafka-*[0-9]"))
	b.process = exec.Command("java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx512m", "-cp", slices.Max(installed)+"/*", "kafka.Kafka", filepath.Join(b.dir, "server.properties"))
	must(b.t, b.process.Start())
	b.await("start", func() bool { return len(b.describe(offsetsTopic).Brokers) == 2 })
}

func (b *secondBroker) stop() {
	_ = b.process.Process.Signal(syscall.SIGTERM) // it may have stopped
	_ = b.process.Wait()
}

// lead moves a partition to a broker.
func (b *secondBroker) lead(topic string, broker, partition int32) {
	req := kmsg.NewPtrAlterPartitionAssignmentsRequest()
	req.Topics = []kmsg.AlterPartitionAssignmentsRequestTopic{{Topic: topic, Partitions: []kmsg.AlterPartitionAssignmentsRequestTopicPartition{{Partition: partition, Replicas: []int32{broker}}}}}
	_, err := req.RequestWith(b.t.Context(), b.admin)
	must(b.t, err)
	b.await("take part in a move of "+topic, func() bool {
		return slices.ContainsFunc(b.describe(topic).Topics[0].Partitions, func(p kmsg.MetadataResponseTopicPartition) bool {
			return p.Partition == partition && p.Leader == broker && len(p.Replicas) == 1
		})
	})
}

func (b *secondBroker) describe(topic string) *kmsg.MetadataResponse {
	req := kmsg.NewPtrMetadataRequest()
	req.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	resp, err := req.RequestWith(b.t.Context(), b.admin)
	must(b.t, err)
	return resp
}

func (b *secondBroker) await(what string, done func() bool) {
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatal("the second broker did not ", what)
		}
	}
}
