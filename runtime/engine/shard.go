package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
	"github.com/streamgen/streamgen/runtime/state"
)

// A Shard makes a run one part of a cluster. It has one worker, and the other shards are to its links what other workers would be.
type Shard struct {
	connector.Shard
	Count int
	// Origin is what its sources are told of the state, which is the same in every shard.
	Origin connector.State
	// Owns reports whether a partition is this shard's, given how many its topic has now.
	Owns func(ctx context.Context, p connector.Partition, of int) (bool, error)
	Post connector.Post
	// Letters are, while the store commits a checkpoint, what must go out with it.
	Letters [][]byte
}

// ShardOf returns the shard that owns a key group.
func ShardOf(group, shards int) int { return group * shards / state.Groups }

// ownerCount returns how many owners a step has.
func (r *Run) ownerCount() int {
	if r.Shard != nil {
		return r.Shard.Count
	}
	return r.Settings.Parallelism
}

// seat returns a worker's place among the owners.
func (w *Worker) seat() int {
	if s := w.run.Shard; s != nil {
		return s.Number
	}
	return w.index
}

// workerOf returns the worker that takes a key group's stored entries.
func (r *Run) workerOf(group byte) *Worker {
	if r.Shard != nil {
		return r.workers[0]
	}
	return r.workers[r.owners[group]]
}

// ownPartitions lists those of a source that this run reads, and removes the others from what is saved.
func (r *Run) ownPartitions(ctx context.Context, s *source, saved map[string]savedPartition) ([]connector.Partition, error) {
	found, err := s.input.Partitions(ctx)
	if err != nil || r.Shard == nil {
		return found, err
	}
	counts := map[string]int{}
	for _, p := range found {
		counts[p.Topic]++
	}
	var own []connector.Partition
	for _, p := range found {
		switch owns, err := r.Shard.Owns(ctx, p, counts[p.Topic]); {
		case err != nil:
			return nil, err
		case owns:
			own = append(own, p)
		default:
			delete(saved, p.Name)
		}
	}
	return own, nil
}

// Drain has runs that are opened with Config.Halted, and are not on goroutines, finish all that they have read.
// Their checkpoints then hold no rows, and those of a cluster's shards, all in order, are as of one moment.
func Drain(ctx context.Context, runs ...*Run) error {
	for {
		settled := true
		for _, r := range runs {
			if err := errors.Join(r.Settle(ctx), r.Deliver(ctx)); err != nil {
				return err
			}
			if r.changed.Load() || r.rowsWait.Load() || r.mustSave.Load() {
				if err := r.Checkpoint(ctx); err != nil {
					return err
				}
				settled = false
			}
		}
		if settled && (!slices.ContainsFunc(runs, func(r *Run) bool { return r.awaitsMail(runs) }) || !backoff.Sleep(ctx, 20*time.Millisecond)) {
			return ctx.Err()
		}
	}
}

func (r *Run) awaitsMail(shards []*Run) bool {
	return r.mail != nil && slices.ContainsFunc(shards, func(from *Run) bool {
		return from != r && from.mail.Sent > r.mail.Received[from.Shard.Number]
	})
}
