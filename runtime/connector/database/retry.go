package database

import (
	"context"
	"fmt"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

const (
	reachTimeout  = 5 * time.Second
	firstPatience = 20 * time.Second
	maxPatience   = 10 * time.Minute
	warnInterval  = 30 * time.Second
)

// ErrNoAnswer is why Reach fails if the server says nothing at all.
var ErrNoAnswer = fmt.Errorf("no answer within %v", reachTimeout)

// Reach calls connect until it succeeds or fails for good. A job with a checkpoint waits out an outage,
// but any other tries only for a few seconds, since a wrong address is likelier.
func Reach(ctx context.Context, env connector.Env, connect func(context.Context) error) error {
	if env.State.Checkpoint == 0 || env.DryRun {
		return reachBriefly(ctx, connect)
	}
	return persist(ctx, env, connect)
}

func persist(ctx context.Context, env connector.Env, connect func(context.Context) error) error {
	for warned := (time.Time{}); ; {
		err := reachBriefly(ctx, connect)
		if !mayPass(err) {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if time.Since(warned) >= warnInterval {
			env.Log.Warn("waiting for the database", "sink", env.Name, "error", err)
			warned = time.Now()
		}
	}
}

func reachBriefly(ctx context.Context, connect func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	last := ErrNoAnswer
	for failures := 1; ; failures++ {
		err := connect(ctx)
		if !mayPass(err) {
			return err
		}
		if ctx.Err() == nil {
			last = err
		}
		if !backoff.Wait(ctx, failures) {
			return last
		}
	}
}

// apply tries a batch until the store takes or refuses it, or ctx is done.
func (w *writer) apply(ctx context.Context, batch []connector.Row) error {
	start, patience, warned := time.Now(), firstPatience, false
	defer w.Retry(nil)
	for failures := 1; ; failures++ {
		attempt, cancel := context.WithTimeout(ctx, patience)
		err := w.store.Apply(attempt, batch)
		timedOut := attempt.Err() != nil
		cancel()
		if !mayPass(err) {
			if warned && err == nil {
				w.env.Log.Info("the database takes rows again", "sink", w.env.Name, "after", time.Since(start).Round(time.Millisecond))
			}
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if timedOut {
			err = fmt.Errorf("no answer within %v", patience)
			patience = min(2*patience, maxPatience) // it may be slow rather than gone
		}
		// One quick failure is routine: a deadlock, or a connection closed just as it was used.
		routine := failures == 1 && !timedOut
		if !routine {
			w.Retry(err)
		}
		if !routine && time.Since(w.lastWarning) >= warnInterval {
			w.env.Log.Warn("cannot write to the database; the rows wait and are retried",
				"sink", w.env.Name, "for", time.Since(start).Round(time.Millisecond), "error", err)
			w.lastWarning, warned = time.Now(), true
		}
		if !backoff.Wait(ctx, failures) {
			return ctx.Err()
		}
	}
}
