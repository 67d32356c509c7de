package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/checkpoint/remote"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

// usualShards is the most that a cluster gets unasked. Each costs a checkpoint a second, and a letter to every other.
const usualShards = 32

// found turns the state of one machine, which may be none yet, into a cluster's.
// Opening it as that machine would refuses a copy that is still running, and fixes where the sources start.
func (j *Job) found(ctx context.Context) error {
	if err := j.CheckSinks(ctx); err != nil {
		return err
	}
	store, err := remote.Open(ctx, j.Dir, j.Remote)
	if err != nil {
		return err
	}
	// It writes rows only after a checkpoint of its own, so a founder that follows a frozen one has a higher epoch.
	fence := &connector.Shard{Cluster: store.ID(), Epoch: store.Latest() + 1}
	run, err := j.Start(ctx, Setup{Store: store, Fence: fence, Halted: true, Scratch: j.Dir, Records: j.Dir})
	if err != nil {
		return err
	}
	err = engine.Drain(ctx, run)
	c := &Charter{
		Version: charterVersion, ID: strings.ToLower(rand.Text()[:10]), State: store.ID(), Checkpoint: store.Latest(), Spread: run.Partitions(),
	}
	if err = errors.Join(err, run.Close()); err != nil {
		return err
	}
	for _, partitions := range c.Spread {
		c.Shards = max(c.Shards, min(partitions, usualShards))
	}
	c.Shards = cmp.Or(j.Shards, c.Shards)
	for source, partitions := range c.Spread {
		c.Spread[source] = min(partitions, c.Shards)
	}
	if err := j.Kafka.Found(ctx, c.ID, c.Shards); err != nil {
		return err
	}
	if err := c.write(ctx, j.Remote.Bucket); errors.Is(err, remote.ErrChanged) { // this instance was away meanwhile
		return j.Kafka.Dissolve(ctx, c.ID, c.Shards)
	} else if err != nil {
		return err
	}
	j.Log.Info("founded a cluster", "cluster", c.ID, "shards", c.Shards)
	return nil
}

// A root lends the root checkpoint to the shards that are being cut from it, so that they fetch it once.
type root struct {
	options remote.Options
	scratch string
	users   atomic.Int32
	mu      sync.Mutex
	store   checkpoint.Store
}

func (r *root) use(ctx context.Context, c *Charter, cut func(checkpoint.Store) error) (err error) {
	r.users.Add(1)
	r.mu.Lock()
	defer r.mu.Unlock()
	defer func() {
		if r.users.Add(-1) == 0 && r.store != nil {
			err, r.store = errors.Join(err, r.store.Close()), nil
		}
	}()
	if r.store == nil {
		store, err := remote.Fetch(ctx, r.scratch, r.options)
		if err != nil {
			return fmt.Errorf("fetching the checkpoint that the cluster was founded on: %w", err)
		}
		r.store = store
	}
	if r.store.ID() != c.State || r.store.Latest() < c.Checkpoint {
		return fmt.Errorf("checkpoint.url %s no longer has the checkpoint that the cluster was founded on; put its files back", r.options.Bucket)
	}
	return cut(r.store)
}

// Dissolve turns a cluster's state into that of one machine, in the state folder and at the url. No instance may be running.
// Until its last step the cluster stays whole, so it may be cut short.
func (j *Job) Dissolve(ctx context.Context, c *Charter) (err error) {
	j.Log.Info("the state is a cluster's; gathering it on this machine", "cluster", c.ID, "shards", c.Shards)
	alone := j.Instance
	alone.Terms = maps.Clone(alone.Terms)
	alone.Terms["--cluster"] = rand.Text()
	membership, err := j.Kafka.Join(ctx, alone, func(context.Context) (int, error) { return c.Shards, nil })
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, membership.Close()) }()
	if _, err := membership.Next(ctx); err != nil {
		return fmt.Errorf("the job is running as a cluster; give this copy --cluster too, or stop the others first: %w", err)
	}
	place, err := claimPlace(j.Dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(place.shards()), place.lock.Close()) }()
	if err := j.gather(ctx, c, place); err != nil {
		return err
	}
	for tries := 0; !membership.Confirm(ctx); tries++ { // as while an instance is being refused
		if tries == 20 || !backoff.Wait(ctx, tries) {
			return errors.New("lost touch with Kafka while gathering the cluster's state, which is unharmed; start the job again")
		}
	}
	if err := j.Remote.Bucket.Delete(ctx, charterFile); err != nil {
		return err
	}
	if err := errors.Join(j.Kafka.Dissolve(ctx, c.ID, c.Shards), j.deleteShards(ctx, c)); err != nil {
		j.Log.Warn("the cluster's internal topic or its files could not be deleted; nothing needs them", "cluster", c.ID, "cause", err)
	}
	return nil
}

func (j *Job) gather(ctx context.Context, c *Charter, place *place) (err error) {
	root := &root{options: j.Remote, scratch: place.dir}
	var sharers atomic.Int64
	sharers.Store(int64(c.Shards))
	shards, causes := make([]held, c.Shards), make([]error, c.Shards)
	var taking sync.WaitGroup // each mostly waits for Kafka
	for number := range c.Shards {
		setup := place.setup(c, number, &sharers)
		setup.Halted = true
		taking.Go(func() { shards[number], causes[number] = j.take(ctx, c, number, root, setup) })
	}
	taking.Wait()
	var runs []*engine.Run
	var stores []checkpoint.Store
	for number, h := range shards {
		if causes[number] != nil {
			err = cmp.Or(err, fmt.Errorf("shard %d: %w", number, causes[number]))
			continue
		}
		defer func() { err = errors.Join(err, h.close()) }()
		runs, stores = append(runs, h.Run), append(stores, h.Store)
	}
	if err != nil {
		return err
	}
	if err := engine.Drain(ctx, runs...); err != nil {
		return err
	}
	whole, err := remote.Open(ctx, j.Dir, j.Remote)
	if err != nil {
		return err
	}
	return errors.Join(whole.Replace(func(put func(key, value []byte) error) error { return engine.Join(stores, put) }), whole.Close())
}

func (j *Job) deleteShards(ctx context.Context, c *Charter) error {
	names, err := j.Remote.Bucket.List(ctx, c.folder())
	for i := 0; i < len(names) && err == nil; i++ {
		err = j.Remote.Bucket.Delete(ctx, names[i])
	}
	return err
}
