package database

import (
	"cmp"
	"context"
	"fmt"

	"github.com/streamgen/streamgen/runtime/connector"
)

// A Fence keeps a shard's earlier holders from writing. The store has the highest epoch that it has seen for each cluster, sink
// and shard. Every write raises that to its own and checks it, atomically with its rows, so a claim is a write of no rows.
// Epochs outlive their cluster, since one of its instances may yet wake up.
type Fence struct {
	connector.Shard
	Sink string
}

// NewFence returns nil outside a cluster.
func NewFence(env connector.Env) *Fence {
	if env.Shard == nil {
		return nil
	}
	return &Fence{*env.Shard, cmp.Or(env.FirstName, env.Name)}
}

// Check fails for good if the stored epoch is that of a later holder.
func (f *Fence) Check(stored uint64) error {
	if stored <= f.Epoch {
		return nil
	}
	return &Permanent{Cause: fmt.Errorf("%w: shard %d is at epoch %d, and this is %d", connector.ErrFenced, f.Number, stored, f.Epoch)}
}

// Claim fences the earlier holders of env's shard, if it has one. It waits out their locks, and an outage.
func Claim(ctx context.Context, env connector.Env, store Store) error {
	if env.Shard == nil || env.DryRun {
		return nil
	}
	return persist(ctx, env, func(ctx context.Context) error { return store.Apply(ctx, nil) })
}

// Epochs is where an SQL database keeps the fences of a table: beside it.
func Epochs(of Target) Target {
	return Target{Schema: of.Schema, Name: "streamgen_epochs_v1", Table: connector.Table{
		Columns: []connector.Column{
			{Name: "cluster_id", Type: connector.Text}, {Name: "sink", Type: connector.Text},
			{Name: "shard", Type: connector.Int}, {Name: "epoch", Type: connector.Uint},
		},
		Key: []int{0, 1, 2},
	}}
}

// EpochsError explains a failure to set up that table.
func EpochsError(table string, err error) error {
	return fmt.Errorf("a cluster needs SELECT, INSERT and UPDATE on %s, which keeps stale instances from writing: %w", table, err)
}

// Unfenced refuses a shard, for a store that cannot have a Fence.
func Unfenced(env connector.Env, why string) error {
	if env.Shard == nil {
		return nil
	}
	return fmt.Errorf("it cannot be written by a cluster: %s, so an instance that has lost its shard could undo newer rows. "+
		"Run without --cluster, or write to a Kafka topic and load it from there", why)
}
