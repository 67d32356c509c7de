// Package cluster runs a job on several machines.
//
// The job is cut into shards, each an engine.Run with a checkpoint of its own. Kafka says which instance runs which,
// carries what they send each other, and fences one that has lost a shard. This package only opens and closes them.
package cluster

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/checkpoint/remote"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/join"
)

// A Job is what a cluster needs of one.
type Job struct {
	Instance connector.Instance
	Kafka    connector.Cluster
	Remote   remote.Options // of checkpoint.url
	Dir      string         // the state folder
	Shards   int            // for a new cluster; 0 goes by the partitions
	Bounded  bool
	Log      *slog.Logger
	// Start opens a run, which then owns the store.
	Start func(context.Context, Setup) (*engine.Run, error)
}

// A Setup is what differs between the runs of one instance.
type Setup struct {
	Store   checkpoint.Store
	Shard   *engine.Shard    // nil for the whole job
	Fence   *connector.Shard // see engine.Config
	Halted  bool
	DryRun  bool
	Scratch string        // a folder of its own, which is deleted when the shard moves
	Records string        // one for late and invalid records, which is not
	Sharers *atomic.Int64 // of the instance's memory
}

// Check tests a cluster's state, as far as its first shard shows it. It changes nothing.
func (j *Job) Check(ctx context.Context, c *Charter) error {
	name, err := j.Kafka.Published(ctx, c.ID, 0)
	if err != nil {
		return err
	}
	o := j.Remote
	if name != "" {
		o = j.shardOptions(c, 0, &head{name: name})
	}
	store, err := remote.Fetch(ctx, "", o)
	if err != nil {
		return err
	}
	shard := j.shard(c, 0, 0)
	shard.Owns = func(_ context.Context, source string, p connector.Partition, of int) (bool, error) {
		return c.owner(source, p, of) == 0, nil
	}
	return j.try(ctx, Setup{Store: store, Shard: shard})
}

// CheckSinks refuses those that cannot be fenced.
func (j *Job) CheckSinks(ctx context.Context) error {
	none := func(context.Context, string, connector.Partition, int) (bool, error) { return false, nil }
	return j.try(ctx, Setup{Shard: &engine.Shard{Shard: connector.Shard{Cluster: "check"}, Count: 1, Owns: none}})
}

func (j *Job) try(ctx context.Context, s Setup) error {
	s.DryRun = true
	run, err := j.Start(ctx, s)
	if err != nil {
		return err
	}
	return run.Close()
}

func (j *Job) shard(c *Charter, number int, epoch uint64) *engine.Shard {
	return &engine.Shard{
		Shard: connector.Shard{Cluster: c.ID, Number: number, Epoch: epoch}, Count: c.Shards,
		// One more than the root's, so that the consumer group refuses that once the shards have gone on from it.
		Origin: connector.State{ID: c.State, Checkpoint: c.Checkpoint + 1, Holder: "cluster " + c.ID},
	}
}

func (j *Job) shardOptions(c *Charter, number int, h remote.Head) remote.Options {
	o := j.Remote
	o.Bucket, o.Head, o.Log = folder{o.Bucket, c.shardFolder(number)}, h, j.Log.With("shard", number)
	return o
}

// A held shard is one that has been taken and opened.
type held struct {
	*engine.Run
	head *head
}

func (h held) close() error { return errors.Join(h.Close(), h.head.post.Close()) }

// take fences a shard's last holder, and opens it from its checkpoint or, if it has none, from its part of the root's.
func (j *Job) take(ctx context.Context, c *Charter, number int, root *root, s Setup) (h held, err error) {
	post, err := j.Kafka.Take(ctx, c.ID, number)
	if err != nil {
		return h, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, post.Close())
		}
	}()
	s.Shard = j.shard(c, number, post.Epoch())
	s.Shard.Post, s.Shard.Owns = post, j.owns(c, number)
	h.head = &head{name: post.Published(), post: post, shard: s.Shard}
	store, err := remote.Open(ctx, s.Scratch, j.shardOptions(c, number, h.head))
	if err != nil {
		return h, err
	}
	if store.Latest() == 0 {
		err := root.use(ctx, c, func(whole checkpoint.Store) error {
			return store.Replace(func(put func(key, value []byte) error) error {
				return engine.Cut(whole, number, c.Shards, join.IsDirectory, put)
			})
		})
		if err != nil {
			return h, errors.Join(err, store.Close())
		}
	}
	s.Store = store
	h.Run, err = j.Start(ctx, s)
	return h, err
}

// A head publishes a shard's checkpoints in Kafka, each together with its letters.
type head struct {
	name  string
	post  connector.Post
	shard *engine.Shard
}

func (h *head) Read(context.Context) (string, error) { return h.name, nil }

func (h *head) Write(ctx context.Context, number uint64, name string) error {
	if err := h.post.Publish(ctx, number, name, h.shard.Letters); err != nil {
		return err
	}
	h.name, h.shard.Letters = name, nil
	return nil
}
