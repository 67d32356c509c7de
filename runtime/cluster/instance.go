package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

// An Instance runs the shards that Kafka gives this process.
type Instance struct {
	*Job
	place      *place
	root       *root
	membership connector.Membership
	stop       context.CancelCauseFunc
	running    sync.WaitGroup
	owned      atomic.Int64 // shards

	mu        sync.Mutex
	charter   *Charter
	instances int
	holders   map[int]*holder // by shard, the latest of each
	failure   error
}

// A holder is the goroutine that runs one shard for as long as it is the instance's.
type holder struct {
	giveUp context.CancelCauseFunc
	done   chan struct{}
	lost   bool
	held   *held // while it is open
}

var errMoved = errors.New("the shard has been given to another instance")

// New returns an instance that has yet to join.
func New(j *Job) *Instance { return &Instance{Job: j, holders: map[int]*holder{}} }

// Go runs shards until a bounded input has ended in all of them, one fails, or ctx is done, which is not an error.
func (in *Instance) Go(ctx context.Context) (err error) {
	if in.place, err = claimPlace(in.Dir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.place.lock.Close()) }()
	in.root = &root{options: in.Remote, scratch: in.place.dir}
	ctx, in.stop = context.WithCancelCause(ctx)
	defer in.stop(nil)
	// It stays a member until its shards have taken their last checkpoints.
	if in.membership, err = in.Kafka.Join(ctx, in.Instance, in.count); err == nil {
		err = in.follow(ctx)
		in.fail(ctx, err)
		in.running.Wait()
		return errors.Join(in.failure, in.membership.Close())
	}
	in.fail(ctx, err)
	return in.failure
}

// fail stops the instance. What only comes of its stopping is no failure.
func (in *Instance) fail(ctx context.Context, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.failure == nil && (ctx.Err() == nil || !errors.Is(err, context.Canceled)) {
		in.failure = err
	}
	in.stop(nil)
}

// count is 1 before the cluster is founded, which the instance that gets that shard then does.
func (in *Instance) count(ctx context.Context) (int, error) {
	c, err := ReadCharter(ctx, in.Remote.Bucket)
	if c == nil {
		return 1, err
	}
	return c.Shards, nil
}

func (in *Instance) follow(ctx context.Context) error {
	for {
		assigned, err := in.membership.Next(ctx)
		if err != nil {
			return err
		}
		c, err := ReadCharter(ctx, in.Remote.Bucket)
		if err == nil && c == nil && assigned.Count == 1 && len(assigned.Shards) > 0 && in.charter == nil {
			if err = in.found(ctx); err == nil || errors.Is(err, connector.ErrFenced) {
				c, err = ReadCharter(ctx, in.Remote.Bucket)
			}
		}
		switch {
		case err != nil:
			return err
		case in.charter != nil && (c == nil || c.ID != in.charter.ID):
			return errors.New("while this instance was away, the job has gone on as one machine or as another cluster; start it again if it should join")
		case c == nil && assigned.Count > 1:
			return fmt.Errorf("checkpoint.url %s has no %s here, and has one for the other instances; it must be the same storage on every machine", in.Remote.Bucket, charterFile)
		case c == nil:
		case in.Shards != 0 && in.Shards != c.Shards:
			return fmt.Errorf("cluster.shards is %d, and the cluster has %d.\n"+
				"To change that, stop all instances, run the job once without --cluster, and start them again", in.Shards, c.Shards)
		case assigned.Count != c.Shards:
			in.membership.Reshare()
		default:
			if err := in.assign(ctx, c, assigned); err != nil {
				return err
			}
		}
	}
}

func (in *Instance) assign(ctx context.Context, c *Charter, assigned connector.Assignment) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.charter == nil {
		if err := in.place.keepOnly(c, assigned.Shards); err != nil {
			return err
		}
		if in.Bounded {
			in.running.Go(func() { in.fail(ctx, in.awaitEnd(ctx, c)) })
		}
	}
	in.charter, in.instances = c, assigned.Instances
	in.owned.Store(int64(len(assigned.Shards)))
	in.Log.Info("shards assigned", "shards", assigned.Shards, "of", c.Shards, "instances", assigned.Instances)
	for number, h := range in.holders {
		if !slices.Contains(assigned.Shards, number) {
			h.lost = true
			h.giveUp(errMoved)
		}
	}
	for _, number := range assigned.Shards {
		before := in.holders[number]
		if before != nil && !before.lost {
			continue
		}
		own, giveUp := context.WithCancelCause(ctx)
		h := &holder{giveUp: giveUp, done: make(chan struct{})}
		in.holders[number] = h
		in.running.Go(func() {
			defer close(h.done)
			if before != nil {
				<-before.done
			}
			err := in.hold(own, c, number, h)
			if errors.Is(context.Cause(own), errMoved) { // so whatever it failed to do is its successor's
				err = os.RemoveAll(in.place.scratch(c, number))
			}
			if err != nil {
				in.fail(ctx, fmt.Errorf("shard %d: %w", number, err))
			}
		})
	}
	return nil
}

// hold runs a shard until ctx is done or its input ends. If it is fenced but still this instance's, it takes it again.
func (in *Instance) hold(ctx context.Context, c *Charter, number int, h *holder) error {
	const retryPause = 200 * time.Millisecond
	for ; ctx.Err() == nil; backoff.Sleep(ctx, retryPause) {
		if !in.membership.Confirm(ctx) {
			continue
		}
		shard, err := in.take(ctx, c, number, in.root, in.place.setup(c, number, &in.owned))
		if err == nil {
			err = in.run(ctx, c, h, &shard)
		}
		if err == nil || !in.wasTaken(ctx, c, number, shard.head, err) {
			return err
		}
		in.Log.Warn("another instance has taken a shard over, so this one's work on it since its last checkpoint is dropped", "shard", number)
	}
	return nil
}

func (in *Instance) run(ctx context.Context, c *Charter, h *holder, shard *held) error {
	in.mu.Lock()
	h.held = shard
	in.mu.Unlock()
	err := shard.Go(ctx)
	ended := err == nil && in.Bounded && shard.Finished() && ctx.Err() == nil
	if err = errors.Join(err, shard.close()); err == nil && ended {
		return in.Remote.Bucket.Put(ctx, fmt.Sprint(c.endedFolder(), "/", shard.Shard.Number), nil)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	h.held = nil
	return err
}

// wasTaken reports whether a failure comes of another instance having the shard. That may first show as a letter
// or a file that the other has deleted.
func (in *Instance) wasTaken(ctx context.Context, c *Charter, number int, h *head, err error) bool {
	if errors.Is(err, connector.ErrFenced) || h == nil {
		return errors.Is(err, connector.ErrFenced)
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	name, err := in.Kafka.Published(ctx, c.ID, number)
	return err == nil && name != h.name
}

// awaitEnd returns once every shard has reached the end of its input. Until then this instance may be needed.
func (in *Instance) awaitEnd(ctx context.Context, c *Charter) error {
	for backoff.Sleep(ctx, 250*time.Millisecond) {
		if ended, err := in.Remote.Bucket.List(ctx, c.endedFolder()); err != nil || len(ended) == c.Shards {
			return err
		}
	}
	return nil
}
