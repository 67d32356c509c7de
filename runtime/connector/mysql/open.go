// Package mysql writes a job's rows to a table of MySQL or MariaDB.
package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

const setupTimeout = 30 * time.Second

// OpenSink connects, creates the table if it is missing, and refuses one that would merge, duplicate or change rows.
func OpenSink(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
	if len(env.Table.Key) == 0 {
		return nil, errors.New("a table needs a key, so that rows written again replace themselves: state the sink's key")
	}
	cfg, err := parseDSN(settings.MySQL.DSN)
	if err != nil {
		return nil, err
	}
	t := target{Table: env.Table, schema: cfg.DBName, name: settings.MySQL.Table}
	if schema, name, qualified := strings.Cut(t.name, "."); qualified {
		t.schema, t.name = schema, name
	}
	if t.schema == "" {
		return nil, errors.New("no database is named: end the dsn with /DATABASE, or write the table as DATABASE.TABLE")
	}
	db, err := newPool(cfg)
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
	return database.NewWriter(s, settings, env), nil
}

func setUp(ctx context.Context, db *sql.DB, t target, env connector.SinkEnv) (*store, error) {
	ctx, cancel := context.WithTimeout(ctx, setupTimeout)
	defer cancel()
	found, err := inspect(ctx, db, t)
	if errors.Is(err, sql.ErrNoRows) {
		if err := create(ctx, db, t, env.DryRun); err != nil {
			return nil, fmt.Errorf("it is missing and cannot be created: %w. Have it created with:\n  %s;", err, t.createStatement())
		}
		if env.DryRun {
			env.Log.Info("the table is missing, and a run will create it", "sink", env.Name, "table", t.quoted())
			return &store{db: db}, nil
		}
		env.Log.Info("created the table", "sink", env.Name, "table", t.quoted())
		found, err = inspect(ctx, db, t)
	}
	if err != nil {
		return nil, fmt.Errorf("reading its definition: %w", err)
	}
	if err := audit(t, found); err != nil {
		return nil, err
	}
	s := newStore(db, t, found)
	nulls := "(" + strings.Repeat("NULL,", len(t.Columns)-1) + "NULL)"
	for _, statement := range []string{s.insert + nulls + s.onDuplicate, s.delete + "FALSE"} {
		// Anything else, such as a server that is read-only for now, is waited for when there are rows.
		if err := classify(rehearse(ctx, db, statement)); isPermanent(err) {
			return nil, fmt.Errorf("%w; the job needs SELECT, INSERT, UPDATE and DELETE on it", err)
		}
	}
	return s, nil
}

func create(ctx context.Context, db *sql.DB, t target, dryRun bool) error {
	if !dryRun {
		_, err := db.ExecContext(ctx, t.createStatement())
		return err
	}
	// Preparing does not notice a missing database.
	if _, err := db.ExecContext(ctx, "SHOW TABLES FROM "+quote(t.schema)+" LIKE ''"); err != nil {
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
