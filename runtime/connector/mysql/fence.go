package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// shardSession has the server drop a holder that has frozen, between statements or within one, and so free its locks.
var shardSession = [][2]string{{"wait_timeout", "3"}, {"net_read_timeout", "3"}}

// maxShardIdle is below that wait_timeout.
const maxShardIdle = 2 * time.Second

// A fence is a row of the table of epochs, which each transaction locks first.
type fence struct {
	*database.Fence
	raise, read string
}

// newFence provides the table of epochs. It returns nil outside a cluster.
func newFence(ctx context.Context, db *sql.DB, t target, env connector.Env) (*fence, error) {
	f := &fence{Fence: database.NewFence(env)}
	if f.Fence == nil {
		return nil, nil
	}
	t.Target = database.Epochs(t.Target)
	f.raise = fmt.Sprintf("INSERT INTO %s (cluster_id, sink, shard, epoch) VALUES (_utf8mb4 X'%x', _utf8mb4 X'%x', %d, %d) "+
		"ON DUPLICATE KEY UPDATE epoch = GREATEST(epoch, VALUES(epoch))", t.quoted(), f.Cluster, f.Sink, f.Number, f.Epoch)
	f.read = fmt.Sprintf("SELECT epoch FROM %s WHERE cluster_id = _utf8mb4 X'%x' AND sink = _utf8mb4 X'%x' AND shard = %d FOR UPDATE",
		t.quoted(), f.Cluster, f.Sink, f.Number)
	found, err := provide(ctx, db, t, env)
	if err == nil && found != nil {
		err = checkRights(ctx, db, f.raise, f.read)
	}
	if err != nil {
		return nil, database.EpochsError(t.quoted(), err)
	}
	return f, nil
}

func (f *fence) pass(ctx context.Context, conn *sql.Conn) error {
	if _, err := conn.ExecContext(ctx, f.raise); err != nil {
		return database.Blameless(classify(err))
	}
	var stored uint64
	if err := conn.QueryRowContext(ctx, f.read).Scan(&stored); err != nil {
		return database.Blameless(classify(err))
	}
	return f.Check(stored)
}
