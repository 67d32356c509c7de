package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/streamgen/streamgen/runtime/checkpoint/disk"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/engine"
)

// printState shows what the checkpoint in the state folder holds, and needs none of the job's secrets.
func (j *Job) printState(ctx context.Context, out io.Writer, asJSON bool) error {
	contents, err := j.inspect(ctx)
	switch {
	case err != nil:
	case asJSON:
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(contents)
	default:
		_, err = io.WriteString(out, describeContents(contents))
	}
	return err
}

func (j *Job) inspect(ctx context.Context) (_ *engine.Contents, err error) {
	where, err := config.LoadPlaces(j.Settings, config.Overrides{Set: j.Options.Set})
	if err != nil {
		return nil, err
	}
	dir := cmp.Or(j.Options.State, j.defaultState(where))
	none := fmt.Errorf("there is no checkpoint in %s; give the job's --state, or run this in its folder", dir)
	store, err := j.readStore(ctx, dir)
	switch {
	case errors.Is(err, disk.ErrLocked):
		return nil, fmt.Errorf("the job is running on the state in %s; stop it first, or ask it with the command status", dir)
	case errors.Is(err, fs.ErrNotExist):
		return nil, none
	case err != nil:
		return nil, err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	if store.Latest() == 0 {
		return nil, none
	}
	return engine.Inspect(store, j.Graph)
}

func describeContents(c *engine.Contents) string {
	text := fmt.Sprintf("job %s, checkpoint %d, format %d", c.Job, c.Checkpoint, c.Format)
	if c.Batch {
		text += ", from --batch"
	}
	if c.Ended {
		text += ", at the end of its input"
	}
	partitions := [][]any{{"SOURCE", "PARTITION", "POSITION", "WATERMARK"}}
	for _, p := range c.Partitions {
		if p.Finished {
			p.Watermark = "finished"
		}
		partitions = append(partitions, []any{p.Source, p.Name, p.Position, cmp.Or(p.Watermark, "none")})
	}
	streams := [][]any{{"STREAM", "KIND", "FINGERPRINT", "ENTRIES", "BYTES"}}
	for _, s := range c.Streams {
		streams = append(streams, []any{s.Name, cmp.Or(s.Kind, "unknown"), s.Fingerprint, s.Entries, s.Bytes})
	}
	sinks := [][]any{{"SINK", "WAITING ROWS", "BYTES"}}
	for _, s := range c.Sinks {
		sinks = append(sinks, []any{s.Name, s.Rows, s.Bytes})
	}
	text += "\n"
	for _, table := range [][][]any{partitions, streams, sinks} {
		if len(table) > 1 {
			text += "\n" + columns(table)
		}
	}
	return text
}
