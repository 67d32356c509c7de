package stored

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/golden/internal/sim"
	"github.com/streamgen/streamgen/runtime/checkpoint/disk"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/job"
)

var write = flag.Bool("write", false, "write the fixtures of the present format")

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A fixture has read the first half of each partition. The sinks that are files are in its folder out,
// the other lines are in lines.json, and all rows for tables and topics still wait in the state.
const (
	half, whole = 50, 100
	linesFile   = "lines.json"
)

// newWorld returns the job in a world with so many events in each partition. It works in the current folder.
func newWorld(seed uint64, events int, set ...string) (*sim.World, *job.Job) {
	w, generated := sim.New(seed), NewStoredJob()
	j := w.Connect(generated)
	j.Options.Store, j.Options.State, j.Options.Set = nil, "state", set
	for i, s := range j.Graph.Sinks {
		if j.Settings["sinks."+s.Name+".file.path"] != "" {
			j.Graph.Sinks[i].Open = nil // the real one
		}
	}
	for i := range 4 {
		p := w.Partition("prices", 0)
		p.Add(fmt.Sprintf(`{"key":"k%d","cents":%d}`, i, 100+i))
	}
	for n, p := range []*sim.Partition{w.Partition("a", 0), w.Partition("a", 1), w.Partition("b", 0)} {
		for i := range events {
			x := (i + 1) * (n + 3) * 7919 % 1009
			at, extra := 1_700_000_000_000+i*(1000+60*n)-x, "null"
			if x%5 == 0 { // within the lateness, or beyond it
				at, extra = at-20*x, "1"
			}
			p.Add(fmt.Sprintf(`{"id":%d,"key":"k%d","user":"u%d","n":%d,"amount":%g,"extra":%s,"t":%d}`, 1000*n+i, x%7, x%23, x%6, float64(x%97)/4, extra, at))
		}
	}
	return w, j
}

// A slowSource never says that it has caught up, so that no step goes on without it.
type slowSource struct{ connector.Source }

func (s slowSource) Read(ctx context.Context, p connector.Partition, at *connector.Position, wake func()) (connector.Reader, error) {
	reader, err := s.Source.Read(ctx, p, at, wake)
	return slowReader{reader}, err
}

type slowReader struct{ connector.Reader }

func (r slowReader) Poll(b *connector.Batch) (connector.Status, error) {
	status, err := r.Reader.Poll(b)
	if status == connector.CaughtUp {
		status = connector.Waiting
	}
	return status, err
}

// stopHalfway leaves a fixture in the current folder, and returns its format.
func stopHalfway(t *testing.T, set ...string) int {
	w, j := newWorld(1, half, set...)
	w.Whole, j.Options.Parallelism = true, 2
	for i, s := range j.Graph.Sources {
		j.Graph.Sources[i].Open = func(ctx context.Context, settings *config.Source, env connector.Env) (connector.Source, error) {
			source, err := s.Open(ctx, settings, env)
			if !s.Table {
				source = slowSource{source}
			}
			return source, err
		}
	}
	unanswered.Store(2000 + half - 5)
	defer unanswered.Store(0)
	run := must(j.Open(t.Context()))
	for range 3 {
		for busy := true; busy; {
			busy = false
			for _, worker := range run.Workers() {
				busy = must(worker.Step()) || busy
			}
		}
		w.Clock.Time = w.Clock.Time.Add(time.Second)
		check(run.Tick())
		check(run.Checkpoint(t.Context()))
	}
	check(run.Close())
	check(os.WriteFile(linesFile, must(json.Marshal(w.Output)), 0o666))

	store := must(disk.Open("state", disk.Options{ReadOnly: true}))
	defer store.Close()
	var manifest struct{ Version int }
	check(store.Scan("manifest", func(_, value []byte) error { return json.Unmarshal(value, &manifest) }))
	return manifest.Version
}

// resume returns the world in which the fixture in the current folder goes on to the end.
func resume(seed uint64, set ...string) (*sim.World, *job.Job) {
	w, j := newWorld(seed, whole, set...)
	check(json.Unmarshal(must(os.ReadFile(linesFile)), &w.Output))
	return w, j
}

// finish runs the job to its end, and returns the sorted lines of each sink and file.
func finish(t *testing.T, w *sim.World, j *job.Job, parallelism int) map[string][]string {
	t.Helper()
	j.Options.Bounded, j.Options.Parallelism, w.Whole = true, parallelism, true
	if err := w.Run(t.Context(), j, nil); err != nil {
		t.Fatal(err)
	}
	results := map[string][]string{}
	add := func(name string, text []byte) {
		lines := strings.Lines(string(text))
		if slices.Contains([]string{"tumbling", "sessions", filepath.Join("out", "patient.jsonl")}, name) {
			lines = final(lines)
		}
		results[name] = slices.Sorted(lines)
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(w.Output)), slices.Collect(maps.Keys(w.Tables))) {
		if lines := w.Lines(name); len(lines) > 0 {
			add(name, lines)
		}
	}
	check(filepath.WalkDir("out", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.Contains(path, ".streamgen") {
			add(path, must(os.ReadFile(path)))
		}
		return err
	}))
	return results
}

// final returns the rows that a log of updates ends with. Those on the way depend on when windows fire.
func final(lines iter.Seq[string]) iter.Seq[string] {
	rows := map[Sum]string{}
	for line := range lines {
		var row Sum
		check(json.Unmarshal([]byte(line), &row))
		key := Sum{Key: row.Key, End: row.End}
		if rows[key] = line; strings.Contains(line, `"_deleted"`) {
			delete(rows, key)
		}
	}
	return maps.Values(rows)
}

func TestThePresentFormatHasFixtures(t *testing.T) {
	testdata := must(filepath.Abs("testdata"))
	for _, kind := range []struct {
		suffix string
		set    []string
	}{{"", nil}, {"-spilled", []string{"state.memory=1B"}}} {
		t.Chdir(t.TempDir())
		format := stopHalfway(t, kind.set...)
		fixture := filepath.Join(testdata, fmt.Sprint("v", format, kind.suffix))
		if *write {
			check(os.RemoveAll(fixture))
			check(os.CopyFS(fixture, os.DirFS(".")))
		}
		if _, err := os.Stat(fixture); err != nil {
			t.Errorf("format %d lacks a fixture; run go test ./golden/jobs/stored -write: %v", format, err)
		}
	}
}
