// Package wake lets one goroutine sleep until another has work for it.
package wake

import "context"

// A Signal wakes one goroutine, now or when it next waits.
type Signal chan struct{}

// New returns a Signal that is not raised.
func New() Signal { return make(Signal, 1) }

// Raise never blocks. Several before a Wait count as one.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Wait reports whether the signal came before ctx was done.
func (s Signal) Wait(ctx context.Context) bool {
	select {
	case <-s:
		return true
	case <-ctx.Done():
		return false
	}
}
