// Package database is what all database sinks share: coalescing, batches, retries, table checks, and rows that are never accepted.
package database

import (
	"context"
	"errors"

	"github.com/streamgen/streamgen/runtime/connector"
)

// A Store is one table of one kind of database.
type Store interface {
	// Apply upserts and deletes rows with distinct keys, and gives up when ctx is done. Applying them again is harmless,
	// and an attempt that was given up must never overwrite a later one.
	// Any error but a Rejection or a Permanent is retried.
	Apply(ctx context.Context, rows []connector.Row) error
	Close() error
}

// A Rejection says that the store will never accept these rows together. It need not know which is at fault.
type Rejection struct {
	Column string // if known
	Cause  error
}

func (r *Rejection) Error() string {
	if r.Column == "" {
		return r.Cause.Error()
	}
	return "column " + r.Column + ": " + r.Cause.Error()
}

func (r *Rejection) Unwrap() error { return r.Cause }

// A Permanent is a failure that no row is to blame for and no retry mends, such as a dropped table.
type Permanent struct{ Cause error }

func (p *Permanent) Error() string { return p.Cause.Error() }

func (p *Permanent) Unwrap() error { return p.Cause }

// Blameless turns a Rejection into a Permanent, where no row was sent.
func Blameless(err error) error {
	if rejection, ok := errors.AsType[*Rejection](err); ok {
		return &Permanent{Cause: rejection.Cause}
	}
	return err
}

// mayPass reports whether err is a failure that is worth another try.
func mayPass(err error) bool {
	_, rejected := errors.AsType[*Rejection](err)
	return err != nil && !rejected && !IsPermanent(err)
}
