package connector

import "errors"

// ErrNoRow is what a decoder says of a record that is well formed but holds no row, such as a heartbeat. It is only counted.
var ErrNoRow = errors.New("the record holds no row")

type stopError struct{ error }

func (e stopError) Unwrap() error { return e.error }

// Stop marks a decoder's error as one that stops the job, because going on without the record would give wrong results.
func Stop(err error) error { return stopError{err} }

// Stops reports whether Stop has marked err.
func Stops(err error) bool {
	_, ok := errors.AsType[stopError](err)
	return ok
}
