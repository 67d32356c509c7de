package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/streamgen/streamgen/runtime/engine"
)

// outlineFile, in the state folder, lets check judge a new version while the old one has the checkpoint locked.
const outlineFile = "outline.json"

// placed returns the connected graph, with the place of each source and sink.
func (j *Job) placed(c engine.Config) engine.Graph {
	g := j.connected(c.Settings)
	for i, s := range g.Sources {
		g.Sources[i].Place = j.place("sources." + s.Name)
	}
	for i, s := range g.Sinks {
		g.Sinks[i].Place = j.place("sinks." + s.Name)
	}
	return g
}

// start opens the run once its store is open.
func (j *Job) start(ctx context.Context, c engine.Config) (*engine.Run, error) {
	g, dir := j.placed(c), j.stateDir(c)
	path, inFolder := filepath.Join(dir, outlineFile), dir != "" && j.Options.Store == nil
	if inFolder && c.DryRun && c.Store == nil {
		var err error
		if c.Running, err = os.ReadFile(path); errors.Is(err, fs.ErrNotExist) {
			c.Log.Warn("the running job has left no outline of its state, so check that after you have stopped it", "state", dir)
		} else if err != nil {
			return nil, err
		}
	}
	if err := j.giveMemory(&c, dir, nil); err != nil {
		return nil, errors.Join(err, c.Store.Close())
	}
	run, err := engine.Open(ctx, g, c)
	if err != nil || !inFolder || c.DryRun || c.Store == nil {
		return run, err
	}
	outline, err := run.Outline()
	if err == nil {
		err = replaceFile(path, outline)
	}
	if err != nil {
		return nil, errors.Join(err, run.Close())
	}
	return run, nil
}

// replaceFile needs no sync: the file is read only while the process that wrote it runs.
func replaceFile(path string, content []byte) error {
	if err := os.WriteFile(path+".new", content, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// place fingerprints the topic, table or files that job.yaml gives a source or sink.
func (j *Job) place(path string) string {
	var found string
	for _, key := range []string{"kafka.topic", "file.path", "mysql.table", "postgres.table", "clickhouse.table", "redis.name", "elasticsearch.index"} {
		if value := j.Settings[path+"."+key]; value != "" {
			found = engine.Fingerprint(key + " " + value)
		}
	}
	return found
}

// printChanges writes what becomes of the state of each source, stream and sink.
func printChanges(out io.Writer, changes []engine.Change) {
	rows := make([][]any, len(changes))
	for i, c := range changes {
		rows[i] = []any{c.Kind, c.Name, c.Fate, c.Detail}
	}
	_, _ = io.WriteString(out, columns(rows))
}

// columns aligns rows.
func columns(rows [][]any) string {
	var padded, text strings.Builder
	w := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintf(w, strings.Repeat("%v\t", len(row))+"\n", row...)
	}
	_ = w.Flush() // a Builder cannot fail
	for line := range strings.Lines(padded.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return text.String()
}

// formerNames may stay after --reset, like the present ones.
func (j *Job) formerNames() (names []string) {
	for _, s := range j.Graph.Sources {
		names = append(names, s.Was...)
	}
	for _, s := range j.Graph.Steps {
		names = append(names, s.Was...)
	}
	for _, s := range j.Graph.Sinks {
		names = append(names, s.Was...)
	}
	return names
}
