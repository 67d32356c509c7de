package table

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/streamgen/streamgen/runtime/connector/kafka"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

// onKafka returns a script whose table is a topic.
func onKafka(t *testing.T, c *kafkatest.Cluster, topic string) script {
	s := newScript(t, "sources.rates.kafka.brokers="+strings.Join(c.Brokers, ","), "sources.rates.kafka.topic="+topic, "sources.rates.kafka.group="+topic)
	s.Job.Graph.Sources[0].Open = kafka.OpenSource
	t.Cleanup(s.stop)
	return s
}

func (s script) stop() {
	if s.Live != nil {
		if err := s.Live.Close(); err != nil {
			s.Error(err)
		}
	}
}

func (s script) until(done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if s.Wait(0); time.Now().After(deadline) {
			s.Fatalf("the amounts are still %v", s.amounts())
		}
	}
}

func record(topic string, partition int32, key, value string) *kgo.Record {
	r := &kgo.Record{Topic: topic, Partition: partition, Key: []byte(key)}
	if value != "" {
		r.Value = []byte(value)
	}
	return r
}

func TestTableOnKafka(t *testing.T) {
	kafkatest.Each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, client := c.Topic(3), c.Client() // one partition stays empty
		var history []*kgo.Record
		for n := range 5000 {
			history = append(history, record(topic, 0, "a", rate("a", n+1)))
		}
		c.Send(client, append(history, record(topic, 1, "b", rate("b", 3)), record(topic, 1, "c", rate("c", 4)), record(topic, 1, "c", ""))...)
		s := onKafka(t, c, topic)
		s.Send(0, "a@1:1 b@2:1 c@3:1")
		s.Restart(2)
		s.until(func() bool { return len(s.amounts()) == 3 })
		s.expect(5000, 3, 0)

		s.stop()
		c.Send(client, record(topic, 1, "b", ""), record(topic, 1, "c", rate("c", 7)))
		s.Send(0, "a@4:1 b@5:1 c@6:1")
		s.Restart(3)
		s.until(func() bool { return len(s.amounts()) == 6 })
		s.expect(5000, 3, 0, 5000, 0, 7)

		c.Send(client, record(topic, 0, "a", rate("a", 11)))
		s.until(func() bool {
			s.Send(0, "a@7:1")
			return slices.Contains(s.amounts(), 11)
		})
	})
}

// Where transactions overlap, a reader is never at the partition's end.
func TestATableThatIsAlwaysBeingWrittenLoads(t *testing.T) {
	kafkatest.Each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(1)
		c.Send(c.Client(), record(topic, 0, "a", rate("a", 2)))
		end := c.Begin(record(topic, 0, "b", rate("b", 1)))
		s := onKafka(t, c, topic)
		s.Send(0, "a@1:1")
		s.Restart(2)
		s.until(func() bool {
			next := c.Begin(record(topic, 0, "b", rate("b", 1)))
			end(true)
			end = next
			return len(s.amounts()) == 1
		})
		end(true)
		s.expect(2)
	})
}
