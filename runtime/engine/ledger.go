package engine

import (
	"slices"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/ops/status"
)

const keptCheckpoints = 20

// A ledger is the history of a run's checkpoints.
type ledger struct {
	mu       sync.Mutex
	facts    status.Checkpoints
	underWay status.Checkpoint
}

// taken notes a snapshot that is yet to be stored.
func (l *ledger) taken(snap *Snapshot, began time.Time) {
	c := status.Checkpoint{Number: snap.number, Pause: status.Of(snap.run.Clock.Now().Sub(began))}
	for _, d := range snap.deltas {
		c.Bytes += int64(d.Size())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.underWay, l.facts.PendingSince = c, began
}

func (l *ledger) failed() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.facts.Failures++
	l.facts.Failing++
}

func (l *ledger) stored(now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	c, f := l.underWay, &l.facts
	c.Finished, c.Duration, c.Timeouts = now, status.Of(now.Sub(f.PendingSince)), f.Failing
	f.Recent = slices.Insert(f.Recent[:min(len(f.Recent), keptCheckpoints-1)], 0, c)
	f.Completed, f.Failing, f.PendingSince = f.Completed+1, 0, time.Time{}
}

func (r *Run) checkpointStatus() status.Checkpoints {
	r.ledger.mu.Lock()
	defer r.ledger.mu.Unlock()
	out, settings := r.ledger.facts, r.Settings.Checkpoint
	out.Enabled, out.Tolerable, out.Timeout = r.Store != nil, settings.TolerableFailures, status.Of(settings.Timeout)
	out.Recent = own(out.Recent)
	return out
}
