package job

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/state/spill"
)

// spillFolder, in the state folder, is scratch space for one run.
const spillFolder = "spill"

// giveMemory gives a run its budget, and its place for the state that exceeds that. A run that has a state folder must hold it.
func (j *Job) giveMemory(c *engine.Config, stateDir string, sharers *atomic.Int64) error {
	budget := int(min(c.Settings.State.Memory, math.MaxInt/4))
	if budget == 0 {
		limit, _ := memlimit.FromCgroup() // which is 0 outside a container, or with no limit
		machine, _ := memlimit.FromSystem()
		budget = int(min(cmp.Or(limit, math.MaxInt/2), cmp.Or(machine, math.MaxInt/2)) / 2)
	}
	const leastCache, overhead = 8 << 20, 80 << 20
	if j.isMain && os.Getenv("GOMEMLIMIT") == "" { // so that garbage does not take the room that spilling makes
		debug.SetMemoryLimit(int64(budget + budget*2/5 + overhead))
	}
	cache := budget / engine.CacheShare
	if sharers != nil {
		cache /= int(max(sharers.Load(), 1))
	}
	disk := &spill.Disk{Cache: max(cache, leastCache), Log: c.Log}
	c.Memory = &engine.Memory{Budget: budget, Disk: disk, Sharers: sharers}
	if stateDir == "" || c.DryRun {
		disk.Dir = func() (string, error) { return os.MkdirTemp("", "streamgen-"+j.Graph.Name+"-spill-") }
		return nil
	}
	dir := filepath.Join(stateDir, spillFolder)
	disk.Dir = func() (string, error) { return dir, os.MkdirAll(dir, 0o700) }
	return os.RemoveAll(dir) // of a run that was killed
}
