package joins

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

// An inner join does not wait for a quiet side, whose next event may be earlier in the reading order than those that it has taken.
func TestAQuietSideStillFindsItsPartners(t *testing.T) {
	for _, memory := range []string{"1GiB", "1B"} {
		s := sim.NewScript(t, NewJoinsJob(), "state.memory="+memory)
		s.Restart(2)
		s.Partition("b", 0).Add(`{"id":1,"key":"other","t":100}`)
		s.Partition("b", 0).Add(`{"id":2,"key":"k","t":100}`) // its own partition's watermark has passed all of its partners
		s.Wait(time.Second)
		s.Restart(1)
		s.Partition("a", 0).Add(`{"id":3,"key":"k","t":70}`)
		s.Wait(time.Second)
		if diff := cmp.Diff([]Tally{{"k", 100, 1}}, sim.Rows[Tally](s, "earliest")); diff != "" {
			t.Errorf("rows with %s (-want +got):\n%s", memory, diff)
		}
	}
}
