package sim

import (
	"context"
	"errors"
	"time"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/job"
)

// Run runs a connected job to its end. It calls watch, if there is one, after each step.
func (w *World) Run(ctx context.Context, j *job.Job, watch func()) error {
	run, err := j.Open(ctx)
	if err != nil {
		return err
	}
	if err = w.drive(run, watch); err == nil {
		err = run.Conclude()
	}
	return errors.Join(err, run.Close())
}

// drive gives the workers turns of random length, so that some fall far behind.
func (w *World) drive(run *engine.Run, watch func()) error {
	workers := run.Workers()
	for idleTurns := 0; !run.Finished(); idleTurns++ {
		if idleTurns > 1000 {
			return errors.New("the job is stuck")
		}
		worker := workers[w.Rand.IntN(len(workers))]
		for range 1 << w.Rand.IntN(8) {
			busy, err := worker.Step()
			if err != nil {
				return err
			}
			if !busy {
				break
			}
			if idleTurns = 0; watch != nil {
				watch()
			}
		}
		if w.Rand.IntN(8) == 0 {
			w.Clock.Time = w.Clock.Time.Add(time.Duration(w.Rand.IntN(300)) * time.Millisecond)
			run.Tick()
		}
	}
	return nil
}
