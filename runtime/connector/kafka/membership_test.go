package kafka_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/sharing"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

func shards(count int) func(context.Context) (int, error) {
	return func(context.Context) (int, error) { return count, nil }
}

func (s *site) join(name, url string, count func(context.Context) (int, error)) connector.Membership {
	m, err := s.Join(s.t.Context(), connector.Instance{Name: name, Terms: map[string]string{"checkpoint.url": url}}, count)
	must(s.t, err)
	s.t.Cleanup(func() { must(s.t, m.Close()) })
	return m
}

// share waits for an assignment among so many instances and shards.
func share(t testing.TB, m connector.Membership, instances, count int) []int {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for {
		a, err := m.Next(ctx)
		if must(t, err); a.Instances == instances && a.Count == count {
			return a.Shards
		}
	}
}

func TestInstancesShare(t *testing.T) {
	test := func(t *testing.T, c *kafkatest.Cluster) {
		s := newSite(t, c)
		var total atomic.Int32
		total.Store(1)
		count := func(context.Context) (int, error) { return int(total.Load()), nil }
		a := s.join("a", "url", count)
		equal(t, []int{0}, share(t, a, 1, 1))
		b := s.join("b", "url", count)
		equal(t, [][]int{{0}, nil}, [][]int{share(t, a, 2, 1), share(t, b, 2, 1)})
		total.Store(4)
		b.Reshare()
		equal(t, [][]int{{0, 1}, {2, 3}}, [][]int{share(t, a, 2, 4), share(t, b, 2, 4)})
		equal(t, true, a.Confirm(t.Context()))

		_, err := s.join("c", "other", shards(9)).Next(t.Context())
		mentions(t, err, "checkpoint.url differs", "instance a")
		equal(t, []int{2, 3}, share(t, b, 2, 4))
		must(t, client.Retry(t.Context(), func() error { // though a has not asked for the newer assignments
			if !a.Confirm(t.Context()) {
				return errors.New("not confirmed")
			}
			return nil
		}))

		must(t, a.Close())
		equal(t, false, a.Confirm(t.Context()))
		equal(t, []int{0, 1, 2, 3}, share(t, b, 1, 4))
	}
	each(t, test)
	t.Run("2.8, with long sessions", func(t *testing.T) {
		t.Parallel()
		test(t, kafkatest.Embedded(t, kfake.MaxVersions(kversion.V2_8_0()), kfake.GroupMinSessionTimeout(12*time.Second)))
	})
}

func TestSilentInstanceLosesItsShards(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		s := newSite(t, c)
		a := s.join("a", "url", shards(2))
		share(t, a, 1, 2)
		group, bid := s.raw().Group("streamgen-"+s.env.Job+"-instances"), sharing.Bid{Terms: map[string]string{"checkpoint.url": "url"}}
		var seat client.Seat
		_, err := group.Join(t.Context(), &seat, 6*time.Second, bid.Encode())
		must(t, err)
		_, err = group.Sync(t.Context(), seat, nil)
		must(t, err)
		equal(t, []int{0}, share(t, a, 2, 2))
		equal(t, []int{0, 1}, share(t, a, 1, 2))
	})
}

func TestMembershipOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	var network kafkatest.Network
	c := kafkatest.Embedded(t, network.Option())
	a := newSite(t, c).join("a", "url", shards(2))
	share(t, a, 1, 2)
	network.Cut()
	equal(t, false, a.Confirm(t.Context()))
	c.Fake.RehashCoordinators()
	network.Mend()
	equal(t, []int{0, 1}, share(t, a, 1, 2))
	equal(t, true, a.Confirm(t.Context()))
}

func TestCountFails(t *testing.T) {
	t.Parallel()
	broken := errors.New("the charter is damaged")
	_, err := newSite(t, kafkatest.Embedded(t)).join("a", "url", func(context.Context) (int, error) { return 0, broken }).Next(t.Context())
	wraps(t, err, broken)
}

func TestSourcesInShards(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		single, topic := newOrigin(t, c, 2)
		single.env.State.Checkpoint = 4
		must(t, single.open().Close())
		inShard := func(number int) origin {
			in := single
			in.env.State.Checkpoint, in.env.State.Holder, in.env.Shard = 5, "cluster id", &connector.Shard{Cluster: "id", Number: number}
			return in
		}
		for number := range 2 {
			source := inShard(number).open()
			read(t, source, number, nil)
			commit(source, 90, topic, int64(10+number), int64(20+number))
		}
		awaitOffsets(t, c, single.env.Job, 10, 21)

		inShard(0).open() // as its next holder would, whatever numbers the shards have reached
		_, err := single.tryOpen()
		mentions(t, err, "second copy")
		foreign := inShard(1)
		foreign.env.State.ID = "other"
		_, err = foreign.tryOpen()
		mentions(t, err, "is not the one")
	})
}

func TestShardsYieldToOneMachine(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		in, _ := newOrigin(t, c, 2)
		in.open()
		in.env.State.Checkpoint, in.env.State.Holder, in.env.Shard = 1, "cluster id", &connector.Shard{Number: 1}
		_, err := in.tryOpen()
		mentions(t, err, "second copy")
	})
}

func TestSinkInAShardIsFenced(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		out := newTarget(t, c, 1)
		out.env.Shard = &connector.Shard{}
		old := out.open()
		must(t, out.open().Write(t.Context(), 1, keyed("a", "1")))
		wraps(t, old.Write(t.Context(), 1, keyed("a", "stale")), connector.ErrFenced)
		_, err := out.tryOpen()
		wraps(t, err, connector.ErrFenced)
		out.holds("a=1")
	})
}
