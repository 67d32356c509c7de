package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
)

// SetupTimeout bounds creating and checking a table.
const SetupTimeout = 30 * time.Second

// ErrNoKey refuses a sink whose rows nothing identifies.
var ErrNoKey = errors.New("the sink needs a key, so that rows written again replace themselves: state the sink's key")

// A Target is the table that the job needs.
type Target struct {
	connector.Table
	Schema, Name string // an empty Schema is the connection's own
}

// NewTarget takes the name as TABLE or SCHEMA.TABLE.
func NewTarget(name string, table connector.Table) (Target, error) {
	if len(table.Key) == 0 {
		return Target{}, ErrNoKey
	}
	t := Target{Table: table, Name: name}
	if schema, name, qualified := strings.Cut(name, "."); qualified {
		t.Schema, t.Name = schema, name
	}
	return t, nil
}

// IsKey reports whether a column is part of the key.
func (t Target) IsKey(column int) bool { return slices.Contains(t.Key, column) }

// Names returns the names of all columns, each passed through quote.
func (t Target) Names(quote func(string) string) (names []string) {
	for _, c := range t.Columns {
		names = append(names, quote(c.Name))
	}
	return names
}

// KeyNames is Names for the key.
func (t Target) KeyNames(quote func(string) string) (names []string) {
	for _, i := range t.Key {
		names = append(names, quote(t.Columns[i].Name))
	}
	return names
}

// Bare is the quote function that changes nothing.
func Bare(name string) string { return name }

// A Catalog finds or makes one table, whose definition is a T.
type Catalog[T any] struct {
	Name, CreateStatement string
	// Inspect returns nil if the table is missing.
	Inspect func(context.Context) (*T, error)
	// Create makes the table, or in a dry run only tests that it could.
	Create func(ctx context.Context, dryRun bool) error
	Audit  func(*T) error
}

// Provide returns a table that has passed its audit, and creates it if it is missing. A dry run then returns nil.
func (c Catalog[T]) Provide(ctx context.Context, env connector.Env) (*T, error) {
	found, err := c.Inspect(ctx)
	if err == nil && found == nil {
		if err := c.Create(ctx, env.DryRun); err != nil {
			if found, unread := c.Inspect(ctx); unread == nil && found != nil { // another shard has just created it
				return found, c.Audit(found)
			}
			return nil, fmt.Errorf("it is missing and cannot be created: %w. Have it created with:\n  %s;", err, c.CreateStatement)
		}
		if env.DryRun {
			env.Log.Info("the table is missing, and a run will create it", "sink", env.Name, "table", c.Name)
			return nil, nil
		}
		env.Log.Info("created the table", "sink", env.Name, "table", c.Name)
		if found, err = c.Inspect(ctx); err == nil && found == nil {
			err = errors.New("it was created, but this user cannot see it")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("reading its definition: %w", err)
	}
	return found, c.Audit(found)
}

// Stopped adds the table and the way out to a Permanent from a write, and leaves other errors alone, as it does being fenced.
func Stopped(table string, err error) error {
	if !IsPermanent(err) || errors.Is(err, connector.ErrFenced) {
		return err
	}
	return fmt.Errorf("table %s: %w. The rows are kept, and the next start checks the table and the dsn again", table, err)
}

// IsPermanent reports whether err is a Permanent.
func IsPermanent(err error) bool {
	_, permanent := errors.AsType[*Permanent](err)
	return permanent
}
