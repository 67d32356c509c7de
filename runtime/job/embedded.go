package job

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/internal/inproc"
)

// Generated is any generated job.
type Generated interface{ Base() *Job }

// Base returns the part that all generated jobs share.
func (j *Job) Base() *Job { return j }

// Handles is for package streamtest.
func (j *Job) Handles() *inproc.Handles {
	if j.handles == nil {
		j.handles = &inproc.Handles{Sources: map[string]inproc.Inlet{}, Sinks: map[string]inproc.Outlet{}}
	}
	return j.handles
}

// Alone says that no code will send to the job's go sources, so that it refuses to wait for them.
func (j *Job) Alone() *Job {
	j.alone = true
	return j
}

// checkSources refuses a source whose connector cannot give it what it needs.
func (j *Job) checkSources(c engine.Config) (err error) {
	for _, s := range j.Graph.Sources {
		switch settings := c.Settings.Sources[s.Name]; {
		case settings.Go == nil && s.ValuesOnly:
			err = errors.Join(err, fmt.Errorf("source %s cannot read files, since its time is in no field of a record; give it such a time in job.yaml", s.Name))
		case settings.Go == nil && settings.File == nil && !c.Bounded && settings.Watermark.Bound == time.Duration(math.MaxInt64):
			err = errors.Join(err, fmt.Errorf("source %s: with bound off, only Go code can move the watermark, so no window would fire; give it a bound such as 10s", s.Name))
		}
	}
	return err
}

// checkHandles refuses a run in which the job and the code around it would wait for each other in vain.
func (j *Job) checkHandles(c engine.Config) (err error) {
	for _, s := range j.Graph.Sources {
		if j.alone && c.Settings.Sources[s.Name].Go != nil {
			err = errors.Join(err, fmt.Errorf("source %s is a go source, and nothing sends to it.\n"+
				"Write a main function that does and run go generate, or read files with --in %[1]s=GLOB", s.Name))
		}
	}
	for _, s := range j.Graph.Sinks {
		switch settings, outlet := c.Settings.Sinks[s.Name], j.Handles().Sinks[s.Name]; {
		case settings.Go != nil:
			if cause := outlet.Check(); cause != nil {
				err = errors.Join(err, fmt.Errorf("sink %s is a go sink, and %w before Run, or write a file with --out %[1]s=PATH", s.Name, cause))
			}
		case outlet.HasCallbacks() && !j.Settings.Uses(config.SinkKeys, s.Name, "go"):
			err = errors.Join(err, fmt.Errorf("sink %s has a callback, but its connector is not go; add a go sink to job.yaml", s.Name))
		}
	}
	return err
}

// startSources readies the go sources for the job's one run.
func (j *Job) startSources(c engine.Config) error {
	for name, inlet := range j.Handles().Sources {
		switch settings := c.Settings.Sources[name]; {
		case settings.Go != nil:
			inlet.Start(c.Clock.Now, settings.Watermark.MaxFuture)
		case j.isGoSource(name):
			if inlet.Refuse(errors.New("--in has swapped it for files")); inlet.Unread() > 0 {
				return fmt.Errorf("source %s was sent events, but --in has swapped it for files", name)
			}
		}
	}
	return nil
}

// stopSources refuses further events, and reports those that were accepted in vain.
func (j *Job) stopSources() (err error) {
	for _, s := range j.Graph.Sources {
		if inlet := j.Handles().Sources[s.Name]; j.isGoSource(s.Name) {
			if inlet.Refuse(ErrStopped); inlet.Unread() > 0 {
				err = errors.Join(err, fmt.Errorf("source %s: events accepted but not handled: %d", s.Name, inlet.Unread()))
			}
		}
	}
	return err
}

func (j *Job) hasGoSource() bool { return slices.ContainsFunc(j.sourceNames(), j.isGoSource) }

// isSelfContained reports whether the run has no position to resume at and no store to keep in step with.
func (j *Job) isSelfContained(c engine.Config) bool {
	for _, s := range c.Settings.Sources {
		if s.Go == nil && s.File == nil {
			return false
		}
	}
	for _, s := range c.Settings.Sinks {
		if s.Go == nil && s.Stdout == nil {
			return false
		}
	}
	return true
}

func (j *Job) isGoSource(name string) bool { return j.Settings.Uses(config.SourceKeys, name, "go") }
