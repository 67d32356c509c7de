// Package clickhouse writes a job's rows to a ReplacingMergeTree, over ClickHouse's HTTP interface.
package clickhouse

import (
	"context"
	"fmt"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// OpenSink connects, creates the table if it is missing, and refuses one that would merge, duplicate or change rows.
func OpenSink(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
	if err := database.Unfenced(env.Env, "ClickHouse cannot make an insert depend on who holds a shard"); err != nil {
		return nil, err
	}
	t, err := newTarget(settings.ClickHouse.Table, env.Table)
	if err != nil {
		return nil, err
	}
	c, err := newClient(settings.ClickHouse.DSN)
	if err != nil {
		return nil, err
	}
	err = database.Reach(ctx, env.Env, func(ctx context.Context) error {
		current, err := selectOne[struct{ Name string }](ctx, c, "SELECT currentDatabase() AS Name")
		if t.Schema == "" {
			t.Schema = current.Name
		}
		return err
	})
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot connect to ClickHouse at %s: %w; check the dsn, and that the server is running", c.url.Host, err)
	}
	s, err := setUp(ctx, c, t, env.Env)
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("table %s: %w", t.quoted(), err)
	}
	return database.NewWriter(s, settings, env), nil
}

func setUp(ctx context.Context, c *client, t target, env connector.Env) (*store, error) {
	ctx, cancel := context.WithTimeout(ctx, database.SetupTimeout)
	defer cancel()
	found, err := database.Catalog[table]{
		Name: t.quoted(), CreateStatement: t.createStatement(),
		Inspect: func(ctx context.Context) (*table, error) { return inspect(ctx, c, t) },
		Create:  func(ctx context.Context, dryRun bool) error { return create(ctx, c, t, dryRun) },
		Audit:   func(found *table) error { return audit(t, found) },
	}.Provide(ctx, env)
	if err != nil || found == nil {
		return &store{client: c}, err
	}
	s := newStore(c, t, found)
	if s.version, err = firstVersion(ctx, c, t, found); err != nil {
		return nil, fmt.Errorf("reading its highest version: %w", err)
	}
	// An insert of no rows tests the right. Anything else, such as a replica that is read-only for now, is waited for when there are rows.
	if _, err := c.post(ctx, s.insert, nil); database.IsPermanent(err) {
		return nil, fmt.Errorf("%w; the job needs SELECT and INSERT on it", err)
	}
	return s, nil
}

func create(ctx context.Context, c *client, t target, dryRun bool) error {
	statement := t.createStatement()
	if dryRun {
		statement = "SHOW TABLES FROM " + quote(t.Schema) + " LIMIT 0"
	}
	_, err := c.post(ctx, "", []byte(statement))
	return err
}
