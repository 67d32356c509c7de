package kafka_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
	"github.com/streamgen/streamgen/runtime/internal/wake"
)

// A site is a job's cluster, with the id "id".
type site struct {
	connector.Cluster
	origin
	kafka *kafkatest.Cluster
	topic string // the internal one
}

func newSite(t testing.TB, c *kafkatest.Cluster) *site {
	in, _ := newOrigin(t, c, 1)
	cluster, err := kafka.OpenCluster(t.Context(), &in.settings, in.env)
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Close()) })
	return &site{cluster, in, c, "streamgen-" + in.env.Job + "-id"}
}

func founded(t testing.TB, c *kafkatest.Cluster, shards int) *site {
	s := newSite(t, c)
	must(t, s.Found(t.Context(), "id", shards))
	return s
}

func (s *site) take(shard int) connector.Post {
	s.t.Helper()
	post, err := s.Take(s.t.Context(), "id", shard)
	must(s.t, err)
	s.t.Cleanup(func() { must(s.t, post.Close()) })
	return post
}

func (s *site) published(shard int) string {
	s.t.Helper()
	name, err := s.Published(s.t.Context(), "id", shard)
	must(s.t, err)
	return name
}

// raw returns a client for doing what no instance would.
func (s *site) raw() *client.Client {
	c, err := client.New(s.kafka.Brokers, "test", config.KafkaSecurity{})
	must(s.t, err)
	s.t.Cleanup(c.Close)
	return c
}

func publish(ctx context.Context, post connector.Post, checkpoint int, texts ...string) error {
	var letters [][]byte
	for _, text := range texts {
		letters = append(letters, []byte(text))
	}
	return post.Publish(ctx, uint64(checkpoint), fmt.Sprintf("checkpoint %d", checkpoint), letters)
}

type addressee struct {
	connector.Mailbox
	t     testing.TB
	woken wake.Signal
}

func mailbox(t testing.TB, post connector.Post, at *connector.Position) *addressee {
	t.Helper()
	a := &addressee{t: t, woken: wake.New()}
	var err error
	a.Mailbox, err = post.Mailbox(t.Context(), at, a.woken.Raise)
	must(t, err)
	return a
}

// next returns a letter as FROM/CHECKPOINT/TEXT.
func (a *addressee) next() (string, error) {
	ctx, cancel := context.WithTimeout(a.t.Context(), 30*time.Second)
	defer cancel()
	for {
		switch letter, err := a.Poll(); {
		case err != nil:
			return "", err
		case letter != nil:
			return fmt.Sprintf("%d/%d/%s", letter.From, letter.Checkpoint, letter.Bytes), nil
		case !a.woken.Wait(ctx):
			return "", ctx.Err()
		}
	}
}

func (a *addressee) expect(want ...string) {
	a.t.Helper()
	for _, text := range want {
		got, err := a.next()
		must(a.t, err)
		equal(a.t, text, got)
	}
}

func wraps(t testing.TB, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got the error %v, want %v", err, target)
	}
}

func TestTakingFences(t *testing.T) {
	test := func(t *testing.T, c *kafkatest.Cluster) {
		s, ctx := founded(t, c, 2), t.Context()
		must(t, s.Found(ctx, "id", 2))
		mentions(t, s.Found(ctx, "id", 3), "exists with 2 partitions")
		equal(t, "", s.published(0))
		old, other := s.take(0), s.take(1)
		equal(t, []any{uint64(1), ""}, []any{old.Epoch(), old.Published()})
		must(t, publish(ctx, old, 1, "", "a"))
		must(t, publish(ctx, old, 2))

		next := s.take(0)
		equal(t, []any{uint64(2), "checkpoint 2"}, []any{next.Epoch(), next.Published()})
		for range 2 {
			wraps(t, publish(ctx, old, 3, "", "stale"), connector.ErrFenced)
		}
		mentions(t, publish(ctx, next, 1, "", "early"), "checkpoint 1 after checkpoint 2")
		must(t, publish(ctx, next, 3, "own", "b"))
		mailbox(t, other, nil).expect("0/1/a", "0/3/b")
		mailbox(t, next, nil).expect("0/3/own")
		last := s.take(0)
		equal(t, "checkpoint 3", last.Published())

		for range 2 {
			must(t, s.Dissolve(ctx, "id", 2))
		}
		mentions(t, publish(ctx, last, 4), s.topic, "has been deleted")
		equal(t, "", s.published(0))
	}
	each(t, test)
	t.Run("2.8", func(t *testing.T) {
		t.Parallel()
		test(t, kafkatest.Embedded(t, kfake.MaxVersions(kversion.V2_8_0())))
	})
}

// However holders race, those checkpoints that a successor builds on are the ones whose letters arrive.
func TestHoldersRace(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		s := founded(t, c, 2)
		reader := mailbox(t, s.take(1), nil)
		var holders sync.WaitGroup
		after := func(post connector.Post) int {
			last, _ := strconv.Atoi(strings.TrimPrefix(post.Published(), "checkpoint "))
			return last + 1
		}
		for range 6 {
			post := s.take(0)
			holders.Go(func() {
				var err error
				for n := after(post); err == nil; n++ {
					err = publish(t.Context(), post, n, "", "x")
				}
				if !errors.Is(err, connector.ErrFenced) {
					t.Error(err)
				}
			})
			time.Sleep(50 * time.Millisecond)
		}
		post := s.take(0)
		holders.Wait()
		must(t, publish(t.Context(), post, after(post), "", "last"))
		for n := 1; n < after(post); n++ {
			reader.expect(fmt.Sprintf("0/%d/x", n))
		}
		reader.expect(fmt.Sprintf("0/%d/last", after(post)))
	})
}

func TestLargeLettersInterleave(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		const senders, rounds = 3, 2
		s, text := founded(t, c, senders), noise(2<<20)
		var posts []connector.Post
		var want []string
		var sending sync.WaitGroup
		for shard := range senders {
			posts = append(posts, s.take(shard))
		}
		for shard, post := range posts {
			for n := 1; n <= rounds; n++ {
				want = append(want, fmt.Sprintf("%d/%d/%s", shard, n, text[shard+n:]))
			}
			sending.Go(func() {
				for n := 1; n <= rounds; n++ {
					if err := publish(t.Context(), post, n, text[shard+n:]); err != nil {
						t.Error(err)
					}
				}
			})
		}
		sending.Wait()
		// Reading starts again after each new letter.
		var at *connector.Position
		var got []string
		for len(got) < len(want) {
			reader := mailbox(t, posts[0], at)
			for before := len(got); len(got) == before; {
				letter, err := reader.next()
				if must(t, err); !slices.Contains(got, letter) {
					got = append(got, letter)
				}
			}
			at = new(reader.Position())
		}
		slices.SortStableFunc(got, func(a, b string) int { return strings.Compare(a[:1], b[:1]) })
		equal(t, true, slices.Equal(want, got))
	})
}

func TestTakingEndsADeadHoldersTransaction(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		s := founded(t, c, 2)
		must(t, publish(t.Context(), s.take(0), 1))
		other := s.take(1)
		dead := c.Client(kgo.TransactionalID(s.topic + "-shard-0"))
		must(t, dead.BeginTransaction())
		c.Send(dead, kafkatest.Records(s.topic, 1, "half a letter")...)
		must(t, publish(t.Context(), other, 1, "", "behind it"))
		equal(t, "checkpoint 1", s.take(0).Published())
		mailbox(t, other, nil).expect("1/1/behind it")
	})
}

func TestPublishOutlastsFaults(t *testing.T) {
	t.Parallel()
	var network kafkatest.Network
	c := kafkatest.Embedded(t, network.Option())
	s := founded(t, c, 3)
	post, reader := s.take(0), mailbox(t, s.take(1), nil)
	faults := transactionFaults(c, &network)
	for _, key := range []kmsg.Key{kmsg.Produce, kmsg.TxnOffsetCommit, kmsg.EndTxn} { // the answer is lost
		faults = append(faults, func() {
			var once sync.Once
			c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{key}, Observe: true, When: func(kmsg.Request) bool {
				once.Do(func() { network.Silence(); time.AfterFunc(50*time.Millisecond, network.Mend) })
				return true
			}})
		})
	}
	for i, inject := range append(faults, func() {}) {
		inject()
		text := rand.Text()
		must(t, publish(t.Context(), post, i+1, "", text, text))
		reader.expect(fmt.Sprintf("0/%d/%s", i+1, text))
	}
	network.Cut()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	wraps(t, publish(ctx, post, 100), context.DeadlineExceeded)
	network.Mend()
}

func TestShardOutlivesItsLedger(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		s := founded(t, c, 1)
		post := s.take(0)
		must(t, publish(t.Context(), post, 1, "a"))
		reader := mailbox(t, post, nil)
		reader.expect("0/1/a")
		must(t, publish(t.Context(), post, 2, "b"))
		at := reader.Position()
		post.Trim(at)
		raw := s.raw()
		must(t, client.Retry(t.Context(), func() error {
			topics, err := raw.Topics(t.Context(), []string{s.topic})
			must(t, err)
			parts := topics[s.topic].Partitions
			if raw.Offsets(t.Context(), parts[0].Leader, parts, client.Earliest)[0].Offset != at.Offset {
				return errors.New("not trimmed")
			}
			return raw.Group(s.topic + "-shard-0").Delete(t.Context()) // as after a week
		}))

		equal(t, "checkpoint 2", s.published(0))
		post = s.take(0)
		equal(t, []any{uint64(2), "checkpoint 2"}, []any{post.Epoch(), post.Published()})
		mailbox(t, post, &at).expect("0/2/b")
		_, err := post.Mailbox(t.Context(), nil, func() {})
		mentions(t, err, "are lost", "internal topic")
		s.take(0)
		_, err = post.Mailbox(t.Context(), nil, func() {})
		wraps(t, err, connector.ErrFenced)
	})
}

func TestInternalTopicRecreated(t *testing.T) {
	each(t, func(t *testing.T, c *kafkatest.Cluster) {
		s := founded(t, c, 1)
		post := s.take(0)
		must(t, publish(t.Context(), post, 1, "a"))
		reader := mailbox(t, post, nil)
		reader.expect("0/1/a")
		c.Recreate(s.topic, 1)
		_, err := reader.next()
		mentions(t, err, "recreated", "internal topic")
		if post, err = s.Take(t.Context(), "id", 0); err == nil { // a broker that still has the ledger
			_, err = post.Mailbox(t.Context(), new(reader.Position()), func() {})
			must(t, post.Close())
		}
		mentions(t, err, "recreated", "internal topic")
	})
}

func TestClusterNeedsRights(t *testing.T) {
	t.Parallel()
	c := kafkatest.Embedded(t)
	s := newSite(t, c)
	c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics}, Err: kerr.TopicAuthorizationFailed})
	mentions(t, s.Found(t.Context(), "id", 1), "not authorized to create topic "+s.topic, "Create, Delete")
	_, err := s.Take(t.Context(), "id", 0)
	mentions(t, err, s.topic, "has been deleted")
	must(t, s.Found(t.Context(), "id", 1))
	c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.InitProducerID}, Err: kerr.TransactionalIDAuthorizationFailed})
	_, err = s.Take(t.Context(), "id", 0)
	mentions(t, err, "not authorized to take shard 0")
	c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.JoinGroup}, Err: kerr.GroupAuthorizationFailed})
	_, err = s.join("a", "url", shards(1)).Next(t.Context())
	mentions(t, err, "not authorized to join")
}
