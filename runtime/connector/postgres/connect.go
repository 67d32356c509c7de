package postgres

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

// errDSN stands in for the driver's errors, which quote the DSN.
var errDSN = errors.New("the dsn is not valid, or names a file that cannot be read (it is not shown, as it may hold a password): " +
	"write postgres://USER:PASSWORD@HOST:5432/DATABASE, with any options after a ?, and URL-encode each part")

// settingNames matches the names of the server's settings, run together. It would quote any other in its answer.
var settingNames = regexp.MustCompile(`^[\w.]*$`)

func parseDSN(dsn config.Secret) (*pgx.ConnConfig, error) {
	cfg, err := pgx.ParseConfig(string(dsn))
	if err != nil || strings.HasPrefix(string(dsn), "postgres") && database.SpillsPassword(string(dsn)) ||
		strings.Contains(cfg.Host, "@") || !settingNames.MatchString(strings.Join(slices.Collect(maps.Keys(cfg.RuntimeParams)), "")) {
		return nil, errDSN
	}
	cfg.RuntimeParams["client_encoding"] = "UTF8"
	cfg.DefaultQueryExecMode = pgx.QueryExecModeExec // named statements break behind a pooler
	return cfg, nil
}

const (
	maxIdle      = 20 * time.Second // below the time after which firewalls forget a connection
	closeTimeout = time.Second
)

// A link is one connection, opened when it is needed.
type link struct {
	config *pgx.ConnConfig
	conn   *pgx.Conn
	used   time.Time
}

func (l *link) connect(ctx context.Context) (err error) {
	if l.conn == nil || time.Since(l.used) > maxIdle {
		l.Close()
		l.conn, err = pgx.ConnectConfig(ctx, l.config)
	}
	l.used = time.Now()
	return database.Blameless(classify(err)) // a setting in the DSN may be rejected
}

// Close rolls back what is open. After a failover, the next connection finds the new primary.
func (l *link) Close() error {
	if l.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		_ = l.conn.Close(ctx) // it fails only to say goodbye
		l.conn = nil
	}
	return nil
}

// classify marks the errors that no retry mends. Outages, deadlocks, lock timeouts and read-only servers are left as they are.
func classify(err error) error {
	answer, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	const sequenceUsedUp = "2200H"
	switch class := answer.Code[:min(2, len(answer.Code))]; {
	case answer.Code == sequenceUsedUp,
		slices.Contains([]string{"0A", "21", "28", "3D", "3F", "42"}, class): // unsupported; the login; rights, or something missing
		return &database.Permanent{Cause: err}
	case slices.Contains([]string{"22", "23", "54", "P0"}, class): // bad data, a constraint, too large to index, a trigger's RAISE
		return &database.Rejection{Column: answer.ColumnName, Cause: err}
	}
	return err
}
