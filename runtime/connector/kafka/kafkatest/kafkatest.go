// Package kafkatest gives tests a Kafka cluster, embedded or real, and an independent client for it.
package kafkatest

import (
	"context"
	"crypto/rand"
	"os"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Variable names the real broker's address. `scripts/servers env` sets it.
const Variable = "STREAMGEN_TEST_KAFKA"

// A Cluster is Kafka for one test. Its methods fail that test.
type Cluster struct {
	Brokers []string
	Fake    *kfake.Cluster // nil if the cluster is real

	t        testing.TB
	admin    *kgo.Client
	replicas int16 // of each topic
}

// Each runs test in parallel against an embedded cluster and, if there is one, the real broker.
func Each(t *testing.T, test func(*testing.T, *Cluster)) {
	t.Helper()
	t.Run("embedded", func(t *testing.T) { t.Parallel(); test(t, Embedded(t)) })
	t.Run("real", func(t *testing.T) { t.Parallel(); test(t, Real(t)) })
}

// Embedded starts a cluster in this process, of three brokers unless the options say otherwise.
func Embedded(t testing.TB, options ...kfake.Opt) *Cluster {
	t.Helper()
	fake, err := kfake.NewCluster(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(fake.Close)
	c := At(t, fake.ListenAddrs()...)
	c.Fake = fake
	return c
}

// Real returns the real broker, or skips the test.
func Real(t testing.TB) *Cluster {
	t.Helper()
	addr := os.Getenv(Variable)
	if addr == "" {
		t.Skipf("%s is not set; see scripts/servers", Variable)
	}
	return At(t, addr)
}

// Replicated returns the real cluster of three brokers, where each topic has three copies, or skips the test.
func Replicated(t testing.TB) *Cluster {
	t.Helper()
	var brokers []string
	for _, node := range "123" {
		variable := "STREAMGEN_TEST_BROKER" + string(node)
		if os.Getenv(variable) == "" && os.Getenv("CI") != "" {
			t.Fatalf("%s is not set", variable)
		} else if os.Getenv(variable) == "" {
			t.Skipf("%s is not set; see scripts/servers", variable)
		}
		brokers = append(brokers, os.Getenv(variable))
	}
	c := At(t, brokers...)
	c.replicas = 3
	return c
}

// At returns a cluster that the test has started itself.
func At(t testing.TB, brokers ...string) *Cluster {
	c := &Cluster{Brokers: brokers, t: t, replicas: 1}
	c.admin = c.Client()
	return c
}

// Client returns a franz-go client that produces to the partition that each record names, uncompressed by default.
func (c *Cluster) Client(options ...kgo.Opt) *kgo.Client {
	c.t.Helper()
	client, err := kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(c.Brokers...),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.ProducerLinger(0),
		kgo.UnknownTopicRetries(200), // a leader may hear of a new topic after another broker has named it
		kgo.MetadataMinAge(20 * time.Millisecond),
	}, options...)...)
	c.must(err)
	c.t.Cleanup(client.Close)
	return client
}

// Topic creates a topic with a fresh name for the length of the test. Its configs are names and values in turn.
func (c *Cluster) Topic(partitions int, configs ...string) string {
	c.t.Helper()
	name := "test-" + rand.Text()[:10]
	c.create(name, partitions, configs)
	c.t.Cleanup(func() { _ = c.delete(name) }) // the test may have stopped the broker
	return name
}

// Recreate deletes a topic and makes an empty one of the same name.
func (c *Cluster) Recreate(topic string, partitions int) {
	c.t.Helper()
	c.must(c.delete(topic))
	c.create(topic, partitions, nil)
}

func (c *Cluster) create(name string, partitions int, configs []string) {
	c.t.Helper()
	topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: int32(partitions), ReplicationFactor: c.replicas}
	configs = append([]string{"retention.ms", "-1"}, configs...) // tests use timestamps from 1970
	for i := 0; i < len(configs); i += 2 {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: configs[i], Value: &configs[i+1]})
	}
	req := kmsg.NewPtrCreateTopicsRequest()
	req.Topics = append(req.Topics, topic)
	resp, err := req.RequestWith(c.t.Context(), c.admin)
	c.must(err)
	c.must(kerr.ErrorForCode(resp.Topics[0].ErrorCode))
	c.await(name, resp.Topics[0].TopicID, partitions)
}

// await returns once the brokers have heard of a topic's partitions. A zero id stands for any.
func (c *Cluster) await(topic string, id [16]byte, partitions int) {
	c.t.Helper()
	req := kmsg.NewPtrMetadataRequest()
	req.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	for {
		resp, err := req.RequestWith(c.t.Context(), c.admin)
		c.must(err)
		if t := resp.Topics[0]; len(t.Partitions) == partitions && (id == [16]byte{} || id == t.TopicID) {
			c.admin.PurgeTopicsFromClient(topic)
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (c *Cluster) delete(topic string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	req := kmsg.NewPtrDeleteTopicsRequest()
	req.TopicNames, req.Topics = []string{topic}, []kmsg.DeleteTopicsRequestTopic{{Topic: &topic}}
	resp, err := req.RequestWith(ctx, c.admin)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(resp.Topics[0].ErrorCode)
}

// Grow raises a topic's number of partitions.
func (c *Cluster) Grow(topic string, partitions int) {
	c.t.Helper()
	req := kmsg.NewPtrCreatePartitionsRequest()
	req.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: topic, Count: int32(partitions)}}
	resp, err := req.RequestWith(c.t.Context(), c.admin)
	c.must(err)
	c.must(kerr.ErrorForCode(resp.Topics[0].ErrorCode))
	c.await(topic, [16]byte{}, partitions)
}

// DeleteBefore removes a partition's records below an offset, as retention would.
func (c *Cluster) DeleteBefore(topic string, partition int, offset int64) {
	c.t.Helper()
	req := kmsg.NewPtrDeleteRecordsRequest()
	req.Topics = []kmsg.DeleteRecordsRequestTopic{{Topic: topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Partition: int32(partition), Offset: offset}}}}
	resp, err := req.RequestWith(c.t.Context(), c.admin)
	c.must(err)
	c.must(kerr.ErrorForCode(resp.Topics[0].Partitions[0].ErrorCode))
}

// Produce writes values to one partition, and waits until they are stored.
func (c *Cluster) Produce(topic string, partition int, values ...string) {
	c.t.Helper()
	c.Send(c.admin, Records(topic, partition, values...)...)
}

// Send writes records through a client from Client, and waits until they are stored.
func (c *Cluster) Send(client *kgo.Client, records ...*kgo.Record) {
	c.t.Helper()
	c.must(client.ProduceSync(c.t.Context(), records...).FirstErr())
}

// Begin writes records in a new transaction, which end commits or aborts.
func (c *Cluster) Begin(records ...*kgo.Record) (end func(commit bool)) {
	c.t.Helper()
	client := c.Client(kgo.TransactionalID("test-" + rand.Text()))
	c.must(client.BeginTransaction())
	c.Send(client, records...)
	return func(commit bool) {
		c.t.Helper()
		c.must(client.EndTransaction(c.t.Context(), kgo.TransactionEndTry(commit)))
	}
}

// Committed reads a topic's committed records, in order within each partition. It appends one of its own to each, to know the end.
func (c *Cluster) Committed(topic string, partitions int) (records []*kgo.Record) {
	c.t.Helper()
	end, client := "end-"+rand.Text(), c.Client(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(100*time.Millisecond))
	defer client.Close()
	for p := range partitions {
		c.Send(client, &kgo.Record{Topic: topic, Partition: int32(p), Key: []byte(end), Headers: []kgo.RecordHeader{{Key: endHeader}}})
	}
	ctx, cancel := context.WithTimeout(c.t.Context(), 30*time.Second)
	defer cancel()
	for partitions > 0 {
		fetches := client.PollFetches(ctx)
		c.must(fetches.Err())
		for _, r := range fetches.Records() {
			if string(r.Key) == end {
				partitions--
			} else if len(r.Headers) == 0 || r.Headers[0].Key != endHeader {
				records = append(records, r)
			}
		}
	}
	return records
}

const endHeader = "kafkatest-end"

// Records makes a record of each value.
func Records(topic string, partition int, values ...string) []*kgo.Record {
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{Topic: topic, Partition: int32(partition), Value: []byte(value)}
	}
	return records
}

func (c *Cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}
