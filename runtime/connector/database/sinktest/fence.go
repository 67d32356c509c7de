package sinktest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
)

// takeover is how soon a shard must be written again.
const takeover = 15 * time.Second

// Holder returns another sink on the same place, not yet open, that holds a shard.
func (s *Sink) Holder(cluster string, shard int, epoch uint64) *Sink {
	holder := &Sink{Place: s.Place, Settings: s.Settings, Env: s.Env, t: s.t, open: s.open}
	holder.Env.Shard = &connector.Shard{Cluster: cluster, Number: shard, Epoch: epoch}
	return holder
}

func expectFenced(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, connector.ErrFenced) {
		t.Errorf("want it fenced, got %v", err)
	}
}

func shardsAreRefused(t *testing.T, store Store) {
	s := store.New(t, sums).Holder("c", 0, 1)
	for _, s.Env.DryRun = range []bool{true, false} {
		Mentions(t, s.TryOpen(), "cannot be written by a cluster", "without --cluster")
	}
}

func staleHolderIsFenced(t *testing.T, store Store) {
	s := store.New(t, sums)
	s.Env.Skip = func(line []byte) error { return fmt.Errorf("a row was set aside: %s", line) }
	const cluster = `c'"\ $1`
	check := s.Holder(cluster, 0, 99)
	check.Env.DryRun = true
	if check.Open(); s.Place.Exists() {
		t.Error("checking created something")
	}
	stale := s.Holder(cluster, 0, 9).Open()
	check.Open()
	stale.Write(s.Row("a", 1), s.Row("b", 1))

	renamed := s.Holder(cluster, 0, 10)
	renamed.Env.Name, renamed.Env.FirstName = "renamed", s.Env.Name
	renamed.Open()
	expectFenced(t, stale.TryWrite(s.Row("a", -1))) // before its successor has written
	renamed.Write(s.Row("b", 2))
	expectFenced(t, s.Holder(cluster, 0, 9).TryOpen())

	other := s.Holder(cluster, 0, 1)
	other.Env.Name = "other"
	other.Open().Write(s.Row("other sink", 1))
	s.Holder(cluster, 1, 1).Open().Write(s.Row("other shard", 1))
	s.Holder("next"+cluster, 0, 1).Open().Write(s.Row("other cluster", 1))
	s.Open().Write(s.Row("one machine", 1))
	expectFenced(t, stale.TryWrite(s.Deletion("b"), s.Deletion("one machine")))
	s.Expect([]any{"a", 1}, []any{"b", 2}, []any{"other sink", 1}, []any{"other shard", 1}, []any{"other cluster", 1}, []any{"one machine", 1})
}

func shardsOpenAtOnce(t *testing.T, store Store) {
	s := store.New(t, sums)
	var shards sync.WaitGroup
	var want [][]any
	for n := range 8 {
		want = append(want, []any{strconv.Itoa(n), n})
		shards.Go(func() {
			holder := s.Holder(t.Name(), n, 1)
			err := holder.TryOpen()
			if err == nil {
				err = holder.TryWrite(s.Row(strconv.Itoa(n), n))
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	shards.Wait()
	s.Expect(want...)
}

// frozenHolderIsPassed stops a write before each of its packets, and in the middle of each. The cases wait side by side.
func frozenHolderIsPassed(t *testing.T, store Store) {
	const mostPackets = 6
	var cases sync.WaitGroup
	for step := 1; step <= mostPackets+1; step++ {
		for _, midway := range []bool{false, true} {
			cases.Go(func() {
				t.Run(fmt.Sprint(step, midway), func(t *testing.T) {
					if froze := freezeAt(t, store, step, midway); step == 1 && !froze || step > mostPackets && froze {
						t.Errorf("want a write of 1 to %d packets", mostPackets)
					}
				})
			})
		}
	}
	cases.Wait()
}

func freezeAt(t *testing.T, store Store, step int, midway bool) (froze bool) {
	s := store.New(t, sums)
	stale, successor := s.Holder(t.Name(), 0, 1), s.Holder(t.Name(), 0, 2)
	var wire tripwire
	frozen, written := make(chan struct{}), make(chan error, 1)
	asleep, wake := context.WithCancel(t.Context())
	defer wake()
	stale.Intercept(func(packet []byte, _, server net.Conn) bool {
		if !wire.trips() {
			return true
		}
		if midway {
			_, _ = server.Write(packet[:len(packet)/2])
		}
		close(frozen)
		if <-asleep.Done(); midway {
			deliver(packet[len(packet)/2:], server)
		}
		return !midway
	})
	stale.Open().Write(s.Row("a", 0), s.Row("b", 0), s.Row("c", 0))
	wire.set(step)
	go func() { written <- stale.TryWrite(s.Row("a", -1), s.Row("b", -1), s.Deletion("c")) }()
	select {
	case err := <-written:
		if wire.clear(); err != nil {
			t.Error(err)
		}
		return false
	case <-frozen:
	}
	ctx, cancel := context.WithTimeout(t.Context(), takeover)
	defer cancel()
	err := successor.openUntil(ctx)
	if err == nil {
		err = successor.replay(ctx, []connector.Row{s.Row("a", 2), s.Deletion("b"), s.Row("c", 2)})
	}
	if err != nil {
		t.Fatalf("the successor: %v", err)
	}
	wake()
	if err := <-written; err != nil { // it may have committed before it froze
		expectFenced(t, err)
	}
	s.Expect([]any{"a", 2}, []any{"c", 2})
	return true
}
