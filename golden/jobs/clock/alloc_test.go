package clock

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

func TestNoAllocationPerEvent(t *testing.T) {
	const events = 200_000
	w := sim.New(1)
	w.Whole = true
	for i := range events {
		w.Partition("events", i%2).Add(fmt.Sprintf(`{"t":%d,"n":%d}`, i/200, i))
	}
	j := w.Connect(NewClockJob())
	j.Options.Parallelism, j.Options.Bounded = 2, true
	var warm, last runtime.MemStats
	err := w.Run(t.Context(), j, func() {
		switch read := w.Partition("events", 0).Read + w.Partition("events", 1).Read; {
		case warm.Mallocs == 0 && read >= events/2:
			runtime.ReadMemStats(&warm)
		case last.Mallocs == 0 && read == events:
			runtime.ReadMemStats(&last)
		}
	})
	if n := last.Mallocs - warm.Mallocs; err != nil || n > events/2/500 {
		t.Errorf("%d allocations for %d events in 8 windows, error %v", n, events/2, err)
	}
}
