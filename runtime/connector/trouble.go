package connector

import "sync/atomic"

// A Retrying implements Troubled for the Writer that embeds it.
type Retrying struct{ cause atomic.Pointer[string] }

// Retry notes the failure that is being retried, or with nil that none is.
func (r *Retrying) Retry(err error) {
	if err == nil {
		r.cause.Store(nil)
	} else {
		r.cause.Store(new(err.Error()))
	}
}

// Trouble implements Troubled.
func (r *Retrying) Trouble() string {
	if cause := r.cause.Load(); cause != nil {
		return *cause
	}
	return ""
}
