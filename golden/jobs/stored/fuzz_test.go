package stored

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/golden/internal/sim"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/job"
)

// FuzzRestore puts other bytes into one entry of a checkpoint, past the checksums that would stop them.
// The job may refuse or take them, but it must neither crash nor hang.
func FuzzRestore(f *testing.F) {
	inMemory := func() (*sim.World, *job.Job) {
		w, j := newWorld(1, half)
		j.Options.State, j.Options.Parallelism = "", 2
		for _, s := range j.Graph.Sinks { // no made-up position may reach a real file
			if j.Settings.Uses(config.SinkKeys, s.Name, "file") {
				j.Settings.Swap(config.SinkKeys, s.Name, "stdout", "")
			}
		}
		return w, w.Connect(j)
	}
	w, j := inMemory()
	good := &w.Store
	run := must(j.Open(f.Context()))
	check(w.Pass(f.Context(), run, 0))
	check(run.Close())
	keys := slices.Sorted(maps.Keys(good.Entries))
	step := ""
	for i, key := range keys {
		if parts := strings.SplitN(key, "/", 3); len(parts) < 3 || parts[1] != step {
			f.Add(uint(i), good.Entries[key])
			f.Add(uint(i), good.Entries[key][:len(good.Entries[key])/2])
			step = parts[min(1, len(parts)-1)]
		}
	}
	f.Fuzz(func(t *testing.T, entry uint, value []byte) {
		damaged, j := inMemory()
		damaged.Store.Entries, damaged.Store.Number, damaged.Output = maps.Clone(good.Entries), good.Number, maps.Clone(w.Output)
		key := keys[entry%uint(len(keys))]
		damaged.Store.Entries[key] = value
		run, err := j.Open(t.Context())
		if err == nil {
			err = run.Close()
		}
		if err != nil && bytes.Equal(value, good.Entries[key]) {
			t.Errorf("the checkpoint as it was is refused: %v", err)
		}
	})
}
