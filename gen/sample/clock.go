package sample

import (
	"time"

	"github.com/streamgen/streamgen/spec"
)

const (
	// Tick is how long to wait between calls of Clock.Next.
	Tick = 100 * time.Millisecond

	pastWindows   = 5
	catchUpTicks  = 30
	catchUpEvents = 50 // in each tick
	longestWait   = 5 * 365 * 24 * time.Hour
)

// A Clock gives sample traffic its event times. So that results show within seconds however long the windows are,
// it starts some windows in the past and runs fast until it has caught up with the real clock.
type Clock struct {
	behind, step time.Duration
	silence      time.Duration // leapt over now and then, since sessions would never end in steady traffic
	ticks        int
}

// NewClock makes a clock for a job whose greatest watermark bound is given.
func NewClock(job *spec.Job, bound time.Duration) *Clock {
	var longest, silence time.Duration
	for _, s := range job.Streams {
		if s.Window != nil {
			longest = max(longest, s.Window.Size)
		}
		if s.Operation() == spec.Sessions {
			silence = max(silence, min(s.Window.Size, longestWait)+2*maxDisorder)
		}
	}
	if longest == 0 {
		return &Clock{}
	}
	behind := pastWindows * (min(longest, longestWait) + min(bound, longestWait))
	return &Clock{behind: behind + pastWindows*silence, step: behind/(catchUpTicks*catchUpEvents) + 1, silence: silence}
}

// Behind is how far the clock still has to catch up.
func (c *Clock) Behind() time.Duration { return c.behind }

// Next returns the rising event times of one tick, none of them after now.
func (c *Clock) Next(now time.Time) []time.Time {
	if c.ticks++; c.ticks%(catchUpTicks/pastWindows) == 0 {
		c.behind = max(c.behind-c.silence, 0)
	}
	times := []time.Time{now.Add(-c.behind)}
	for c.behind > 0 && len(times) <= catchUpEvents {
		c.behind = max(c.behind-c.step, 0)
		times = append(times, now.Add(-c.behind))
	}
	return times
}

// History returns at once the event times of all the catching up, and leaves the clock as it is.
func (c *Clock) History(now time.Time) []time.Time {
	copied := *c
	var times []time.Time
	for i := range catchUpTicks {
		times = append(times, copied.Next(now.Add(time.Duration(i+1-catchUpTicks)*Tick))...)
	}
	return times
}
