package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/checkpoint/disk"
)

var errNothing = fmt.Errorf("nothing has been published: %w", fs.ErrNotExist)

// Fetch restores the published checkpoint, of whichever job, for reading only. It goes to a new folder in scratch
// (by default, the system's temporary folder), which Close deletes. If there is none, the error matches fs.ErrNotExist.
func Fetch(ctx context.Context, scratch string, o Options) (store checkpoint.Store, err error) {
	s := newSite(ctx, o)
	err = s.withPublished(ctx, func(m *manifest) (err error) {
		store, err = s.copyOf(ctx, scratch, m)
		return err
	})
	return store, err
}

// Preview returns what Open would, for reading only, or else its refusal. It changes neither the folder nor the url,
// and the job may be running. With no state in either place, the error matches fs.ErrNotExist.
func Preview(ctx context.Context, dir string, o Options) (store checkpoint.Store, err error) {
	s := newSite(ctx, o)
	local, failure := openVerified(dir, disk.Options{ReadOnly: true, Log: o.Log})
	if failure != nil && !errors.Is(failure, disk.ErrDamaged) && !errors.Is(failure, disk.ErrLocked) && !errors.Is(failure, fs.ErrNotExist) {
		return nil, failure
	}
	err = s.withPublished(ctx, func(m *manifest) error {
		switch v, err := s.judge(ctx, dir, local, m); {
		case err != nil:
			return err
		case v == toCatchUp, v == toRestore:
			store, err = s.copyOf(ctx, "", m)
			return err
		case local != nil:
			store, local = local, nil
		}
		return failure
	})
	if local != nil {
		_ = local.Close() // it was only read
	}
	return store, err
}

// A scratchCopy is a checkpoint in a folder of its own.
type scratchCopy struct {
	*disk.Store
	dir string
}

func (s *site) copyOf(ctx context.Context, scratch string, m *manifest) (checkpoint.Store, error) {
	if m == nil {
		return nil, s.explain(errNothing)
	}
	dir, err := os.MkdirTemp(scratch, "streamgen-checkpoint-")
	if err != nil { // not wrapped, or a missing folder would pass for there being no state
		return nil, errors.New("making a folder for a copy of the checkpoint: " + err.Error())
	}
	local, err := disk.Open(dir, disk.Options{Log: s.Log})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	c := scratchCopy{local, dir}
	if err := s.restore(ctx, local, m); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (scratchCopy) Commit(...*checkpoint.Delta) error {
	return errors.New("the copy of the checkpoint is for reading only")
}

func (c scratchCopy) Close() error { return errors.Join(c.Store.Close(), os.RemoveAll(c.dir)) }
