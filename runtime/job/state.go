package job

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/checkpoint/disk"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/file"
	"github.com/streamgen/streamgen/runtime/engine"
)

// stateDir returns the state folder, or "" for a run that must leave the live job's alone.
func (j *Job) stateDir(c engine.Config) string {
	if o := j.Options; o.State != "" || o.Store != nil || j.ends(c) || len(o.In)+len(o.Out) > 0 && !o.Cluster {
		return o.State
	}
	if j.isSelfContained(c) {
		return c.Settings.State.Dir
	}
	return j.defaultState(c.Settings)
}

func (j *Job) defaultState(settings *config.Job) string {
	return cmp.Or(settings.State.Dir, filepath.Join(".streamgen", j.Graph.Name))
}

// giveAside gives a run its place for records that are kept aside: a folder, or with "" a temporary one.
func (j *Job) giveAside(c *engine.Config, dir string) {
	log := c.Log
	asideDir := sync.OnceValues(func() (string, error) {
		if dir == "" {
			return os.MkdirTemp("", "streamgen-"+j.Graph.Name+"-")
		}
		return dir, os.MkdirAll(dir, 0o700)
	})
	if c.Aside = j.Options.Aside; c.Aside == nil {
		c.Aside = func(name string) connector.Sink { return &file.Aside{Name: name, Dir: asideDir, Log: log} }
	}
}

func giveHolder(c *engine.Config, dir string) error {
	host, _ := os.Hostname() // without it, the path still tells most holders apart
	path, err := filepath.Abs(dir)
	c.Holder = host + ":" + path
	return err
}

// openState gives the run its store, if it has one, and its place for records that are kept aside.
func (j *Job) openState(ctx context.Context, c *engine.Config) error {
	dir, log := j.stateDir(*c), c.Log
	j.giveAside(c, dir)
	if c.Store = j.Options.Store; dir == "" || c.Store != nil {
		return nil
	}
	if err := giveHolder(c, dir); err != nil {
		return err
	}
	store, err := j.openStore(ctx, *c, dir)
	switch {
	case err == nil:
		c.Store = store
	case c.DryRun && errors.Is(err, disk.ErrLocked):
		log.Info("the job is running, so its state is judged by its outline", "state", dir)
	case c.DryRun && errors.Is(err, fs.ErrNotExist):
		log.Info("there is no state yet", "state", dir)
		c.Store = noState{}
	default:
		return err
	}
	return nil
}

// noState is the store that a first run would create, so that a check refuses what that run would.
type noState struct{ checkpoint.Store }

func (noState) ID() string     { return "none" }
func (noState) Latest() uint64 { return 0 }
func (noState) Close() error   { return nil }
