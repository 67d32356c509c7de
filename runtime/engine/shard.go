package engine

import (
	"context"
	"errors"
	"fmt"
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
	// Owns reports whether a partition is this shard's, given its source's stored name and how many the widest of that one's topics has now.
	Owns func(ctx context.Context, source string, p connector.Partition, of int) (bool, error)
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
	widest := 0
	for _, p := range found {
		widest = max(widest, p.Number+1)
	}
	var own []connector.Partition
	for _, p := range found {
		switch owns, err := r.Shard.Owns(ctx, string(r.lineage.Sources[s.Name].Stored), p, widest); {
		case err != nil:
			return nil, err
		case !owns:
			delete(saved, p.Name)
			r.noteForeign(s, p)
		case !s.absent:
			own = append(own, p)
		case !r.Halted: // or else the one machine that follows starts on it
			return nil, fmt.Errorf("%s is new, and falls to a shard that has told the others that it reads nothing of this source.\n"+
				"Stop all instances, run the job once without --cluster, and start them again", p.Name)
		}
	}
	return own, nil
}

// noteForeign keeps what it takes to name and to skip a record that comes from another shard's partition.
func (r *Run) noteForeign(s *source, def connector.Partition) {
	p := r.newPartition(r.workers[0].feeds[s.index], def)
	r.foreign.LoadOrStore(p.origin, p)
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
