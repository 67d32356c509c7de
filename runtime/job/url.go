package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/checkpoint/disk"
	"github.com/streamgen/streamgen/runtime/checkpoint/remote"
	"github.com/streamgen/streamgen/runtime/cluster"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/engine"
)

// checkPatience is how long a check waits for a url that is out of reach.
const checkPatience = 15 * time.Second

// usesURL reports whether checkpoint.url is set, and is this run's to use.
func (j *Job) usesURL(c engine.Config) bool {
	o := j.Options
	return c.Settings.Checkpoint.URL != "" && (o.Cluster || !c.Bounded && len(o.In)+len(o.Out) == 0)
}

// openStore opens the state in a folder, together with the url if that is this run's to use.
func (j *Job) openStore(ctx context.Context, c engine.Config, dir string) (checkpoint.Store, error) {
	hasURL := c.Settings.Checkpoint.URL != ""
	if j.usesURL(c) {
		o, err := j.remoteOptions(ctx, c)
		if err != nil {
			return nil, err
		}
		if c.DryRun {
			return remote.Preview(ctx, dir, o)
		}
		return remote.Open(ctx, dir, o)
	}
	store, err := disk.Open(dir, disk.Options{ReadOnly: c.DryRun, Log: c.Log})
	switch {
	case err != nil:
		return nil, err
	case hasURL && store.Label() != "": // the live job would upload what this run made of it
		return nil, errors.Join(store.Close(), fmt.Errorf("the state in %s belongs to checkpoint.url, which a bounded run, or one with --in or --out, never uses. "+
			"Give it another folder with --state, or part this state from the url with --set checkpoint.url=", dir))
	case hasURL:
		c.Log.Info("checkpoint.url is the live job's, so this run keeps its state only in the folder", "state", dir)
	}
	return store, nil
}

// readStore opens the state in a folder for reading. If there is none, or the job has it open, it fetches that at the url.
func (j *Job) readStore(ctx context.Context, dir string) (checkpoint.Store, error) {
	store, unavailable := disk.Open(dir, disk.Options{ReadOnly: true})
	switch {
	case unavailable == nil && !cluster.HasRun(dir):
		return store, nil
	case unavailable == nil: // the folder may have only what a cluster was founded on
		unavailable = errors.Join(fs.ErrNotExist, store.Close())
	case !errors.Is(unavailable, fs.ErrNotExist) && !errors.Is(unavailable, disk.ErrLocked):
		return nil, unavailable
	}
	settings, err := config.LoadCheckpoint(j.Settings, config.Overrides{Set: j.Options.Set})
	if err != nil {
		return nil, err
	} else if settings.Checkpoint.URL == "" {
		return nil, unavailable
	}
	o, err := j.remoteOptions(ctx, engine.Config{Settings: settings, DryRun: true})
	if err != nil {
		return nil, err
	}
	if charter, err := cluster.ReadCharter(ctx, o.Bucket); err != nil {
		return nil, err
	} else if charter != nil {
		return nil, fmt.Errorf("the state is in the %d shards of a cluster, which only a running instance can show: ask one with the command status", charter.Shards)
	}
	return remote.Fetch(ctx, "", o)
}

// remoteOptions opens checkpoint.url, which must be set.
func (j *Job) remoteOptions(ctx context.Context, c engine.Config) (o remote.Options, err error) {
	settings := c.Settings.Checkpoint
	// It gives up just before the last timeout would, so that the job stops with the cause, and closes its store.
	patience := time.Duration(min(float64(settings.Timeout)*(float64(settings.TolerableFailures)+0.9), 1<<62))
	if c.DryRun {
		patience = checkPatience
	}
	o = remote.Options{Job: j.Graph.Name, Patience: patience, Log: c.Log}
	o.Bucket, err = remote.OpenBucket(ctx, string(settings.URL), c.Log)
	return o, err
}
