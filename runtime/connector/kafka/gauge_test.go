package kafka_test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

func (c *consumer) gauge() connector.Gauge { return c.Reader.(connector.Gauged).Gauge() }

// comesTo waits until get gives what is wanted.
func comesTo[T comparable](t *testing.T, want T, get func() T) {
	t.Helper()
	for end := time.Now().Add(30 * time.Second); get() != want && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
	equal(t, want, get())
}

func TestLagStaysCurrentWhileNothingIsPolled(t *testing.T) {
	t.Parallel()
	kafkatest.Each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, r := following(t, c)
		lag := func() int64 { return r.gauge().Lag }
		equal(t, 0, lag())
		const count = 120
		for range count { // more than a reader holds
			c.Produce(topic, 0, noise(150_000))
		}
		comesTo(t, count, lag)
		c.Produce(topic, 0, "a", "b")
		comesTo(t, count+2, lag)
		before := r.gauge().Bytes
		equal(t, count+2, len(r.until(connector.CaughtUp)))
		if equal(t, 0, lag()); r.gauge().Bytes <= before {
			t.Errorf("all %d bytes had been fetched without polling, so the lag was not asked for", before)
		}
	})
}

func TestAnOpenTransactionShows(t *testing.T) {
	t.Parallel()
	kafkatest.Each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, r := following(t, c)
		for _, commit := range []bool{true, false} {
			end := c.Begin(kafkatest.Records(topic, 0, "a", "b")...)
			comesTo(t, true, func() bool { return r.gauge().Uncommitted })
			equal(t, 2, r.gauge().Lag)
			end(commit)
			r.until(connector.CaughtUp)
			equal(t, false, r.gauge().Uncommitted)
			equal(t, 0, r.gauge().Lag) // the marker is no lag
		}
	})
}

func TestABoundedPartitionHasASize(t *testing.T) {
	t.Parallel()
	kafkatest.Each(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(1)
		c.Produce(topic, 0, numbered(5, 0)...)
		c.DeleteBefore(topic, 0, 2)
		r := read(t, open(t, c, bounded, topic), 0, nil)
		progress := func() [3]int64 { g := r.gauge(); return [3]int64{g.Done, g.Size, g.Lag} }
		equal(t, [3]int64{0, 3, 3}, progress())
		r.until(connector.Finished)
		equal(t, [3]int64{3, 3, 0}, progress())
	})
}

func TestTopicsAreDescribed(t *testing.T) {
	t.Parallel()
	kafkatest.Each(t, func(t *testing.T, c *kafkatest.Cluster) {
		names := []string{c.Topic(2, "retention.ms", "3600000"), c.Topic(1, "retention.ms", "-1"), c.Topic(1, "cleanup.policy", "compact")}
		source := open(t, c, live, names...).(connector.Described)
		comesTo(t, time.Hour, func() time.Duration { return source.Topics()[0].Retention })
		const replicas = 1
		equal(t, []connector.Topic{{Name: names[0], Replicas: replicas, Retention: time.Hour}, {Name: names[1], Replicas: replicas}, {Name: names[2], Replicas: replicas}}, source.Topics())
	})
}

func TestReplicasAreCounted(t *testing.T) {
	t.Parallel()
	c := kafkatest.Embedded(t, kfake.SeedTopics(2, "thrice"))
	equal(t, 3, open(t, c, live, "thrice").(connector.Described).Topics()[0].Replicas)
}

func TestReadingNeedsNoRightToSeeSettings(t *testing.T) {
	t.Parallel()
	c := kafkatest.Embedded(t)
	c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	_, r := following(t, c)
	equal(t, "", r.gauge().Trouble)
}

func TestAnOutageShowsUntilItIsOver(t *testing.T) {
	t.Parallel()
	var network kafkatest.Network
	c := kafkatest.Embedded(t, network.Option())
	_, r := following(t, c)
	w := newTarget(t, c, 1).open()
	troubled := func() [2]bool { return [2]bool{r.gauge().Trouble != "", w.(connector.Troubled).Trouble() != ""} }
	network.Cut()
	written := make(chan error)
	go func() { written <- w.Write(t.Context(), 1, keyed("k", "1")) }()
	comesTo(t, [2]bool{true, true}, troubled)
	network.Mend()
	must(t, <-written)
	comesTo(t, [2]bool{}, troubled)
}
