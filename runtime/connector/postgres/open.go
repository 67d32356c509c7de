// Package postgres writes a job's rows to a table of PostgreSQL 15 or later.
package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// OpenSink connects, creates the table if it is missing, and refuses one that would merge, duplicate or change rows.
func OpenSink(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
	t, err := newTarget(settings.Postgres.Table, env.Table)
	if err != nil {
		return nil, err
	}
	cfg, err := parseDSN(settings.Postgres.DSN)
	if err != nil {
		return nil, err
	}
	s := &store{link: link{config: cfg}, target: t}
	if err := database.Reach(ctx, env.Env, s.connect); err != nil {
		return nil, fmt.Errorf("cannot connect to PostgreSQL: %w; check the dsn, and that the server is running", err)
	}
	if err := s.setUp(ctx, env.Env); err != nil {
		s.Close()
		return nil, fmt.Errorf("table %s: %w", t.quoted(), err)
	}
	if err := database.Claim(ctx, env.Env, s); err != nil {
		s.Close()
		return nil, err
	}
	return database.NewWriter(s, settings, env), nil
}

func (s *store) setUp(ctx context.Context, env connector.Env) error {
	ctx, cancel := context.WithTimeout(ctx, database.SetupTimeout)
	defer cancel()
	found, err := provide(ctx, s.conn, s.target, env)
	if err != nil {
		return err
	}
	if found != nil {
		s.bind(found)
		for _, rehearsed := range []*statement{s.upsert, s.deletion(make([]byte, len(s.key)))} {
			if err := checkRights(ctx, s.conn, rehearsed.sql, rehearsed.arguments(), binaryFormat); err != nil {
				return fmt.Errorf("%w; the job needs SELECT, INSERT, UPDATE and DELETE on it", err)
			}
		}
	}
	s.fence, err = newFence(ctx, s.conn, s.target, env)
	return err
}

func provide(ctx context.Context, conn *pgx.Conn, t target, env connector.Env) (*table, error) {
	return database.Catalog[table]{
		Name: t.quoted(), CreateStatement: t.createStatement(),
		Inspect: func(ctx context.Context) (*table, error) { return inspect(ctx, conn, t) },
		Create:  func(ctx context.Context, dryRun bool) error { return create(ctx, conn, t, dryRun) },
		Audit:   func(found *table) error { return audit(t, found) },
	}.Provide(ctx, env)
}

func checkRights(ctx context.Context, conn *pgx.Conn, sql string, arguments [][]byte, formats []int16) error {
	// Anything else, such as a lock, is waited for when there are rows.
	if _, err := conn.PgConn().ExecParams(ctx, "EXPLAIN "+sql, arguments, nil, formats, nil).Close(); database.IsPermanent(classify(err)) {
		return err
	}
	return nil
}

func create(ctx context.Context, conn *pgx.Conn, t target, dryRun bool) error {
	if !dryRun {
		_, err := conn.Exec(ctx, t.createStatement())
		return err
	}
	var allowed bool
	err := conn.QueryRow(ctx, "SELECT has_schema_privilege(coalesce(nullif($1, ''), current_schema()), 'CREATE') IS TRUE", t.Schema).Scan(&allowed)
	if err == nil && !allowed {
		return errors.New("the user lacks CREATE on the schema")
	}
	return err
}
