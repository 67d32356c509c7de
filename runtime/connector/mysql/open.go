// Package mysql writes a job's rows to a table of MySQL or MariaDB.
package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// OpenSink connects, creates the table if it is missing, and refuses one that would merge, duplicate or change rows.
func OpenSink(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
	want, err := database.NewTarget(settings.MySQL.Table, env.Table)
	if err != nil {
		return nil, err
	}
	cfg, err := parseDSN(settings.MySQL.DSN)
	if err != nil {
		return nil, err
	}
	t := target{Target: want}
	t.Schema = cmp.Or(t.Schema, cfg.DBName)
	if t.Schema == "" {
		return nil, errors.New("no database is named: end the dsn with /DATABASE, or write the table as DATABASE.TABLE")
	}
	db, err := newPool(cfg, env.Shard != nil)
	if err != nil {
		return nil, err
	}
	var version string
	err = database.Reach(ctx, env.Env, func(ctx context.Context) error {
		return classify(db.QueryRowContext(ctx, "SELECT VERSION()").Scan(&version))
	})
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("cannot connect to MySQL at %s: %w; check the dsn, and that the server is running", cfg.Addr, err)
	}
	t.mariaDB = strings.Contains(version, "MariaDB")
	s, err := setUp(ctx, db, t, env)
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("table %s: %w", t.quoted(), err)
	}
	if err := database.Claim(ctx, env.Env, s); err != nil {
		db.Close()
		return nil, err
	}
	return database.NewWriter(s, settings, env), nil
}

func setUp(ctx context.Context, db *sql.DB, t target, env connector.SinkEnv) (*store, error) {
	ctx, cancel := context.WithTimeout(ctx, database.SetupTimeout)
	defer cancel()
	found, err := provide(ctx, db, t, env.Env)
	if err != nil {
		return nil, err
	}
	s := &store{db: db}
	if found != nil {
		s = newStore(db, t, found)
		nulls := "(" + strings.Repeat("NULL,", len(t.Columns)-1) + "NULL)"
		if err := checkRights(ctx, db, s.insert+nulls+s.onDuplicate, s.delete+"FALSE"); err != nil {
			return nil, fmt.Errorf("%w; the job needs SELECT, INSERT, UPDATE and DELETE on it", err)
		}
	}
	s.fence, err = newFence(ctx, db, t, env.Env)
	return s, err
}

func provide(ctx context.Context, db *sql.DB, t target, env connector.Env) (*table, error) {
	return database.Catalog[table]{
		Name: t.quoted(), CreateStatement: t.createStatement(),
		Inspect: func(ctx context.Context) (*table, error) { return inspect(ctx, db, t) },
		Create:  func(ctx context.Context, dryRun bool) error { return create(ctx, db, t, dryRun) },
		Audit:   func(found *table) error { return audit(t, found) },
	}.Provide(ctx, env)
}

func checkRights(ctx context.Context, db *sql.DB, statements ...string) error {
	for _, statement := range statements {
		// Anything else, such as a server that is read-only for now, is waited for when there are rows.
		if err := classify(rehearse(ctx, db, statement)); database.IsPermanent(err) {
			return err
		}
	}
	return nil
}

func create(ctx context.Context, db *sql.DB, t target, dryRun bool) error {
	if !dryRun {
		_, err := db.ExecContext(ctx, t.createStatement())
		return err
	}
	// Preparing does not notice a missing database.
	if _, err := db.ExecContext(ctx, "SHOW TABLES FROM "+quote(t.Schema)+" LIKE ''"); err != nil {
		return err
	}
	return rehearse(ctx, db, t.createStatement())
}

// rehearse has the server check a statement and the right to run it, without running it.
func rehearse(ctx context.Context, db *sql.DB, statement string) error {
	prepared, err := db.PrepareContext(ctx, statement)
	if err != nil {
		return err
	}
	return prepared.Close()
}
