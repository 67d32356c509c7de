package sim

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/checkpoint/memory"
	"github.com/streamgen/streamgen/runtime/cluster"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/job"
	"github.com/streamgen/streamgen/runtime/join"
)

func shardsOwn(sink string, shard int) string { return fmt.Sprint(sink, "#", shard) }

// Cluster runs a connected job to its end: for a while on one machine, then as shards of which so many crash,
// and then on one machine again.
func (w *World) Cluster(ctx context.Context, j *job.Job, shards, crashes int) error {
	c := &fleet{World: w, job: j, shards: make([]*shard, shards)}
	if err := c.found(ctx); err != nil {
		return err
	}
	if err := c.drive(ctx, crashes, w.Rand.IntN(40<<w.Rand.IntN(8))); err != nil {
		return err
	}
	if err := c.dissolve(ctx); err != nil {
		return err
	}
	return w.Run(ctx, j, nil)
}

type fleet struct {
	*World
	job    *job.Job
	shards []*shard
}

// A shard is also its own store, post and mailbox.
type shard struct {
	memory.Store
	connector.Post
	driver
	fleet   *fleet
	own     *engine.Shard
	letters []connector.Letter
	read    int
}

func (c *fleet) found(ctx context.Context) error {
	run, err := c.job.Open(ctx)
	if err != nil {
		return err
	}
	d := driver{World: c.World, run: run, turns: c.Rand.IntN(1 << c.Rand.IntN(7))}
	if err := errors.Join(d.drive(ctx), run.Memory.Disk.Close()); !errors.Is(err, errCrash) {
		return err
	}
	return c.cut(ctx)
}

func (c *fleet) cut(ctx context.Context) error {
	run, err := c.job.OpenPart(ctx, cluster.Setup{Store: &c.Store, Halted: true})
	if err != nil {
		return err
	}
	if err := errors.Join(engine.Drain(ctx, run), run.Close()); err != nil {
		return err
	}
	for number := range c.shards {
		s := &shard{fleet: c}
		c.shards[number] = s
		s.own = &engine.Shard{Shard: connector.Shard{Number: number}, Count: len(c.shards), Post: s}
		s.own.Owns = func(_ context.Context, _ string, p connector.Partition, _ int) (bool, error) {
			return p.Number%len(c.shards) == number, nil
		}
		s.Store = memory.Store{Entries: map[string][]byte{}, Number: 1}
		if err := engine.Cut(&c.Store, number, len(c.shards), join.IsDirectory, putter(&s.Store)); err != nil {
			return err
		}
	}
	c.reshaped = true
	defer func() { c.reshaped = false }()
	return c.openAll(ctx, false)
}

func putter(store *memory.Store) func(key, value []byte) error {
	return func(key, value []byte) error {
		store.Entries[string(key)] = bytes.Clone(value)
		return nil
	}
}

func (c *fleet) openAll(ctx context.Context, halted bool) error {
	for _, s := range c.shards {
		if err := s.open(ctx, halted); err != nil {
			return err
		}
	}
	return nil
}

// open abandons the shard's run, if it has one.
func (s *shard) open(ctx context.Context, halted bool) (err error) {
	if err := s.abandon(); err != nil {
		return err
	}
	s.run, err = s.fleet.job.OpenPart(ctx, cluster.Setup{Store: s, Shard: s.own, Halted: halted})
	return err
}

func (s *shard) abandon() (err error) {
	if s.run != nil {
		err = s.run.Memory.Disk.Close()
	}
	s.driver = driver{World: s.fleet.World}
	return err
}

func (c *fleet) drive(ctx context.Context, crashes, turns int) error {
	for range turns {
		s := c.shards[c.Rand.IntN(len(c.shards))]
		if c.Rand.IntN(turns) < crashes {
			if err := s.open(ctx, false); err != nil {
				return err
			}
		}
		_, err := s.step(s.run.Workers()[0], 1<<c.Rand.IntN(6))
		if err = errors.Join(err, s.meanwhile(ctx, true)); err != nil {
			return err
		}
	}
	return nil
}

func (c *fleet) dissolve(ctx context.Context) error {
	if err := c.openAll(ctx, true); err != nil {
		return err
	}
	var runs []*engine.Run
	var stores []checkpoint.Store
	for _, s := range c.shards {
		runs, stores = append(runs, s.run), append(stores, s)
	}
	if err := engine.Drain(ctx, runs...); err != nil {
		return err
	}
	c.Store.Entries, c.Store.Number = map[string][]byte{}, c.Store.Number+1
	err := engine.Join(stores, putter(&c.Store))
	for number, run := range runs {
		err, c.shards[number].run = errors.Join(err, run.Close()), nil
		for _, sink := range c.job.Graph.Sinks {
			c.Output[sink.Name] = append(c.Output[sink.Name], c.Output[shardsOwn(sink.Name, number)]...)
			delete(c.Output, shardsOwn(sink.Name, number))
			delete(c.committed, shardsOwn(sink.Name, number))
		}
	}
	if err != nil {
		return err
	}
	c.reshaped = true
	defer func() { c.reshaped = false }()
	run, err := c.job.Open(ctx)
	if err != nil {
		return err
	}
	return run.Close()
}

// Commit sends the checkpoint's letters with it.
func (s *shard) Commit(deltas ...*checkpoint.Delta) error {
	for to, letter := range s.own.Letters {
		if other := s.fleet.shards[to]; len(letter) > 0 {
			other.letters = append(other.letters, connector.Letter{From: s.own.Number, Checkpoint: s.Latest() + 1, Bytes: slices.Clone(letter)})
		}
	}
	return s.Store.Commit(deltas...)
}

func (*shard) Close() error            { return nil }
func (*shard) Trim(connector.Position) {}

// Mailbox goes back a little, as a real one may.
func (s *shard) Mailbox(_ context.Context, at *connector.Position, _ func()) (connector.Mailbox, error) {
	if s.read = 0; at != nil {
		s.read = max(int(at.Offset)-s.Rand.IntN(3), 0)
	}
	return s, nil
}

func (s *shard) Poll() (*connector.Letter, error) {
	if s.read == len(s.letters) || !s.Whole && s.Rand.IntN(4) == 0 {
		return nil, nil
	}
	s.read++
	return &s.letters[s.read-1], nil
}

func (s *shard) Position() connector.Position { return connector.Position{Offset: int64(s.read)} }
