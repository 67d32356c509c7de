package postgres

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

const (
	// announce names a transaction after its shard and epoch. Whoever it waits for at the fence is soon to be evicted.
	announce = `SELECT set_config('application_name', $1, true), set_config('lock_timeout', '1s', true)`
	// evict ends the transactions of earlier holders. No timeout of the server's ends one that froze while it sent its rows.
	evict = `SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
		WHERE application_name COLLATE "C" BETWEEN $1 AND $2 AND usename = current_user AND pid <> pg_backend_pid()`
)

// A fence is a row of the table of epochs, which each transaction locks first.
type fence struct {
	*database.Fence
	raise   string
	row     [][]byte
	names   [][]byte  // of the shard's transactions at epoch 0, and at this one
	cleared *pgx.Conn // the last that has evicted. Any failure leads to a new one
}

// newFence provides the table of epochs. It returns nil outside a cluster.
func newFence(ctx context.Context, conn *pgx.Conn, t target, env connector.Env) (*fence, error) {
	f := &fence{Fence: database.NewFence(env)}
	if f.Fence == nil {
		return nil, nil
	}
	t.Target = database.Epochs(t.Target)
	f.raise = "INSERT INTO " + t.quoted() + " AS stored (cluster_id, sink, shard, epoch) VALUES ($1, $2, $3, $4) " +
		"ON CONFLICT (cluster_id, sink, shard) DO UPDATE SET epoch = greatest(stored.epoch, excluded.epoch) RETURNING epoch"
	f.row = [][]byte{append([]byte{}, f.Cluster...), []byte(f.Sink), fmt.Append(nil, f.Number), fmt.Append(nil, f.Epoch)}
	id := sha256.Sum256(fmt.Appendf(nil, "%q", f.row[:3])) // the server cuts a long name
	for _, epoch := range []uint64{0, f.Epoch} {
		f.names = append(f.names, fmt.Appendf(nil, "streamgen %x %020d", id[:12], epoch))
	}
	found, err := provide(ctx, conn, t, env)
	if err == nil && found != nil {
		err = checkRights(ctx, conn, f.raise, f.row, nil)
	}
	if err != nil {
		return nil, database.EpochsError(t.quoted(), err)
	}
	if err := checkRights(ctx, conn, evict, f.names, nil); err != nil {
		return nil, fmt.Errorf("a cluster needs pg_stat_activity and pg_terminate_backend, to end the transactions of an instance that hangs: %w", err)
	}
	return f, nil
}

// begin opens a transaction and waits for the verdict, so that a stale holder locks no row of the job's.
func (f *fence) begin(ctx context.Context, conn *pgx.Conn) error {
	batch := new(pgconn.Batch)
	batch.ExecParams(begin, nil, nil, nil, nil)
	if f.cleared != conn {
		f.cleared = conn
		batch.ExecParams(evict, f.names, nil, nil, nil)
	}
	batch.ExecParams(announce, f.names[1:], nil, nil, nil)
	batch.ExecParams(f.raise, f.row, nil, nil, nil)
	results, err := conn.PgConn().ExecBatch(ctx, batch).ReadAll()
	if err != nil {
		return database.Blameless(classify(err))
	}
	rows := results[len(results)-1].Rows
	if len(rows) != 1 {
		return &database.Permanent{Cause: fmt.Errorf("a trigger or rule keeps the epoch of shard %d from being stored", f.Number)}
	}
	stored, err := strconv.ParseUint(string(rows[0][0]), 10, 64)
	if err != nil {
		return &database.Permanent{Cause: fmt.Errorf("the epoch of shard %d: %w", f.Number, err)}
	}
	return f.Check(stored)
}
