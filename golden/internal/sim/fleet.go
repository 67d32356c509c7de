package sim

import (
	"errors"
	"time"

	"github.com/streamgen/streamgen/runtime/engine"
)

// A Fleet is a Script's job while it runs as a cluster.
type Fleet struct {
	script *Script
	fleet  *fleet
}

// Found turns the script's job into a cluster, of which shard N reads the partitions whose number modulo shards is N.
func (s *Script) Found(shards int) *Fleet {
	s.Helper()
	s.dropScratch()
	f := &Fleet{s, &fleet{World: s.World, job: s.Job, shards: make([]*shard, shards)}}
	s.Live = nil
	f.check(f.fleet.cut(s.Context()))
	s.Cleanup(f.KillAll)
	return f
}

func (f *Fleet) check(err error) {
	if f.script.Helper(); err != nil {
		f.script.Fatal(err)
	}
}

// Shard returns a shard's run.
func (f *Fleet) Shard(number int) *engine.Run { return f.fleet.shards[number].run }

// Kill leaves a shard without a holder.
func (f *Fleet) Kill(number int) { f.check(f.fleet.shards[number].abandon()) }

// KillAll leaves every shard without one.
func (f *Fleet) KillAll() {
	for number := range f.fleet.shards {
		f.Kill(number)
	}
}

// Take opens a shard from its last checkpoint, with the script's job as it is now.
func (f *Fleet) Take(number int) error {
	f.fleet.job = f.script.Job
	return f.fleet.shards[number].open(f.script.Context(), false)
}

// Restart has shards taken.
func (f *Fleet) Restart(numbers ...int) {
	f.script.Helper()
	for _, number := range numbers {
		f.check(f.Take(number))
	}
}

// Pass lets the shards do all that they can while the clock moves on. Each takes a checkpoint every 100 ms.
func (f *Fleet) Pass(d time.Duration) (err error) {
	clock := &f.script.Clock
	for end := clock.Time.Add(d); err == nil && clock.Time.Before(end); clock.Time = clock.Time.Add(100 * time.Millisecond) {
		for _, s := range f.fleet.shards {
			if s.run != nil {
				err = errors.Join(err, f.script.Pass(f.script.Context(), s.run, 0))
			}
		}
	}
	return err
}

// Wait is a Pass that must not fail.
func (f *Fleet) Wait(d time.Duration) {
	f.script.Helper()
	f.check(f.Pass(d))
}

// Dissolve has the script's job go on as one machine.
func (f *Fleet) Dissolve() {
	f.script.Helper()
	f.fleet.job = f.script.Job
	f.check(f.fleet.dissolve(f.script.Context()))
	f.script.Restart(2)
}
