package kafka_test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

func commit(source connector.Source, checkpoint uint64, topic string, offsets ...int64) {
	positions := map[string]connector.Position{}
	for i, name := range numbered(len(offsets), 0) {
		positions[topic+" partition "+name] = connector.Position{Offset: offsets[i]}
	}
	source.(connector.Committer).Commit(checkpoint, positions)
}

// awaitOffsets waits until an independent client sees a group's offsets.
func awaitOffsets(t *testing.T, c *kafkatest.Cluster, group string, want ...int64) {
	t.Helper()
	client := c.Client()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		resp, err := (&kmsg.OffsetFetchRequest{Group: group}).RequestWith(t.Context(), client)
		must(t, err)
		matches := 0
		for _, topic := range resp.Topics {
			for _, p := range topic.Partitions {
				if p.Offset == want[p.Partition] {
					matches++
				}
			}
		}
		if matches == len(want) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the group has %+v, want the offsets %v", resp.Topics, want)
		}
	}
}

func TestGroupShowsNoLag(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		in, topic := newOrigin(t, c, 2)
		c.Produce(topic, 0, "a")
		c.Begin(kafkatest.Records(topic, 1, "b")...)(true)
		foreign := kmsg.NewPtrOffsetCommitRequest()
		foreign.Group = in.env.Job
		foreign.Topics = []kmsg.OffsetCommitRequestTopic{{Topic: topic, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Offset: 1}, {Partition: 1, Offset: 1}}}}
		_, err := foreign.RequestWith(t.Context(), c.Client(kgo.MaxVersions(kversion.V2_8_0()))) // which names topics
		must(t, err)

		source := in.open()
		awaitOffsets(t, c, in.env.Job, 1, 1)
		a, b := read(t, source, 0, nil), read(t, source, 1, nil)
		equal(t, []string{"a", "b"}, append(a.until(connector.CaughtUp), b.until(connector.CaughtUp)...))
		commit(source, 1, topic, a.Position().Offset, b.Position().Offset)
		awaitOffsets(t, c, in.env.Job, 1, 2)
	})
}

func TestGroupRefusesState(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		in, topic := newOrigin(t, c, 1)
		source := in.open()
		commit(source, 5, topic, 0)
		must(t, source.Close())

		for _, in.env.DryRun = range []bool{true, false} {
			older, missing := in, in
			older.env.State.Checkpoint, missing.env.State.ID = 4, "other"
			_, err := older.tryOpen()
			mentions(t, err, "older", "checkpoint 4", "checkpoint 5", "Restore", "kafka.group")
			_, err = missing.tryOpen()
			mentions(t, err, "state is missing", in.env.Job, "Restore", "kafka.group")
			missing.settings.Group = in.env.Job + "-2"
			missing.open()
		}
		trial := in
		trial.env.State = connector.State{}
		_, commits := trial.open().(connector.Committer)
		equal(t, false, commits)
		in.env.State.Checkpoint, in.env.State.Holder = 5, "moved"
		in.open()
	})
}

func TestSecondCopy(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		in, topic := newOrigin(t, c, 1)
		r, sibling := read(t, in.open(), 0, nil), read(t, in.open(), 0, nil)
		in.env.State.Holder = "elsewhere"
		for _, in.env.State.ID = range []string{in.env.State.ID, "other"} {
			_, err := in.tryOpen()
			mentions(t, err, "second copy", in.env.Job)
		}
		in.env.DryRun = true
		in.open()
		c.Produce(topic, 0, "a")
		r.expect("a")
		sibling.expect("a")
	})
}

func TestCopiesStartTogether(t *testing.T) {
	t.Parallel()
	c := kafkatest.Embedded(t)
	in, topic := newOrigin(t, c, 1)
	blind := c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetFetch}, Err: kerr.GroupIDNotFound, Count: -1})
	first := read(t, in.open(), 0, nil)
	in.env.State = testEnv(t, "").State
	second := read(t, in.open(), 0, nil)
	blind.Remove()
	mentions(t, second.failure(), "second copy")
	c.Produce(topic, 0, "a")
	first.expect("a")
}

func TestCoordinatorOutageAndDeadHolder(t *testing.T) {
	t.Parallel()
	c := kafkatest.Embedded(t)
	in, topic := newOrigin(t, c, 1)
	source := in.open()
	r := read(t, source, 0, nil)
	outage := kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetCommit}, Err: kerr.CoordinatorNotAvailable, Count: 2}
	c.Fake.Fault(outage)
	c.Fake.RehashCoordinators()
	c.Produce(topic, 0, "a")
	r.expect("a")
	commit(source, 1, topic, 1)
	awaitOffsets(t, c, in.env.Job, 1)

	outage.Count = -1
	down := c.Fake.Fault(outage)
	must(t, source.Close())
	down.Remove()
	in.env.State.Checkpoint, in.env.State.Holder = 1, "another machine"
	in.settings.Topics = []string{c.Topic(1)}
	in.open() // its heartbeat is no rival's
	in.settings.Topics = append(in.settings.Topics, topic)
	in.open()
}
