// Package filelock takes advisory locks that end when their file is closed, or its process dies.
package filelock

import (
	"errors"
	"os"
)

// ErrHeld means that another open file has the lock, in this process or another.
var ErrHeld = errors.New("the file is locked")

// Take locks f without waiting.
func Take(f *os.File) error {
	err := take(f.Fd())
	if errors.Is(err, errHeld) {
		return ErrHeld
	} else if err != nil {
		return &os.PathError{Op: "lock", Path: f.Name(), Err: err}
	}
	return nil
}
