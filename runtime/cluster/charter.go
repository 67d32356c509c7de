package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/streamgen/streamgen/runtime/checkpoint/remote"
	"github.com/streamgen/streamgen/runtime/connector"
)

const (
	charterFile    = "cluster.json"
	charterVersion = 1
)

// A Charter, at checkpoint.url, says that the job's state is in a cluster's shards.
type Charter struct {
	Version int
	ID      string
	Shards  int
	// State and Checkpoint name the root: the checkpoint of the whole job, from which the shards were cut.
	State      string
	Checkpoint uint64
	// Spread is over how many shards each source's partitions go. It never changes, so no partition moves between them.
	Spread map[string]int

	text []byte
}

// ReadCharter returns nil if the job is no cluster.
func ReadCharter(ctx context.Context, bucket remote.Bucket) (*Charter, error) {
	text, err := bucket.Get(ctx, charterFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("checkpoint.url %s: %w", bucket, err)
	}
	c := &Charter{text: text}
	switch err := json.Unmarshal(text, c); {
	case c.Version > charterVersion:
		return nil, fmt.Errorf("checkpoint.url %s: %s has format %d, and this build reads up to %d; run the newer build that wrote it", bucket, charterFile, c.Version, charterVersion)
	case err != nil || c.Version < 1 || c.ID == "" || c.Shards < 1 || c.Spread == nil:
		return nil, fmt.Errorf("checkpoint.url %s: %s is damaged; put back a copy of it", bucket, charterFile)
	}
	return c, nil
}

// write fails with remote.ErrChanged if another instance has written since it was read.
func (c *Charter) write(ctx context.Context, bucket remote.Bucket) error {
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return bucket.Swap(ctx, charterFile, c.text, text)
}

// owner returns the shard that reads a partition of a source whose widest topic has so many.
// A shard that has none of a source tells the others that none will come, so new ones, and new topics, go only to those that have.
func (c *Charter) owner(source string, p connector.Partition, of int) int {
	return p.Number % cmp.Or(c.Spread[source], min(of, c.Shards))
}

// owns returns engine.Shard.Owns. The first shard to meet a new source settles its spread.
func (j *Job) owns(c *Charter, shard int) func(context.Context, string, connector.Partition, int) (bool, error) {
	return func(ctx context.Context, source string, p connector.Partition, of int) (bool, error) {
		for c.Spread[source] == 0 {
			latest, err := ReadCharter(ctx, j.Remote.Bucket)
			if err == nil && (latest == nil || latest.ID != c.ID) {
				err = connector.ErrFenced
			}
			if err == nil && latest.Spread[source] == 0 {
				latest.Spread[source] = min(of, c.Shards)
				err = latest.write(ctx, j.Remote.Bucket)
			}
			if err == nil {
				c = latest
			} else if !errors.Is(err, remote.ErrChanged) {
				return false, err
			}
		}
		return c.owner(source, p, of) == shard, nil
	}
}

func (c *Charter) folder() string                { return "shards/" + c.ID }
func (c *Charter) shardFolder(number int) string { return fmt.Sprintf("%s/%d/", c.folder(), number) }

// endedFolder has a file for each shard that has reached the end of a bounded input.
func (c *Charter) endedFolder() string { return c.folder() + "/ended" }

// A folder is the part of a bucket below a prefix.
type folder struct {
	bucket remote.Bucket
	prefix string
}

func (f folder) String() string { return strings.TrimSuffix(f.bucket.String(), "/") + "/" + f.prefix }

func (f folder) Get(ctx context.Context, name string) ([]byte, error) {
	return f.bucket.Get(ctx, f.prefix+name)
}

func (f folder) Put(ctx context.Context, name string, content []byte) error {
	return f.bucket.Put(ctx, f.prefix+name, content)
}

func (f folder) Swap(ctx context.Context, name string, old, content []byte) error {
	return f.bucket.Swap(ctx, f.prefix+name, old, content)
}

func (f folder) Delete(ctx context.Context, name string) error {
	return f.bucket.Delete(ctx, f.prefix+name)
}

func (f folder) List(ctx context.Context, below string) ([]string, error) {
	names, err := f.bucket.List(ctx, strings.TrimSuffix(f.prefix+below, "/"))
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], f.prefix)
	}
	return names, err
}
