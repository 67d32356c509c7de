package model

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

// Every event passes a dozen steps. Once tables have grown, only kept strings and each window's sets allocate.
func TestAllocationIsInBulk(t *testing.T) {
	const events = 200_000
	w := sim.New(1)
	w.Whole = true
	for i := range events {
		w.Partition("a", i%2).Add(fmt.Sprintf(`{"id":%d,"key":"k%d","tag":"t\u00e9","n":%d,"t":%d}`, i, i%7, i%100, i/200))
	}
	j := w.Connect(NewModelJob())
	j.Options.Parallelism, j.Options.Bounded = 2, true
	j.Options.Out = []string{"latest=" + os.DevNull} // its row for each event would need checkpoints
	var warm, done runtime.MemStats
	err := w.Run(t.Context(), j, func() {
		if read := w.Partition("a", 0).Read + w.Partition("a", 1).Read; warm.Mallocs == 0 && read >= events/2 {
			runtime.ReadMemStats(&warm)
		} else if done.Mallocs == 0 && read == events {
			runtime.ReadMemStats(&done)
		}
	})
	if n := done.Mallocs - warm.Mallocs; err != nil || n > events/2/8 {
		t.Errorf("%d allocations for %d events, error %v", n, events/2, err)
	}
}
