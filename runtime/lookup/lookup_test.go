package lookup

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

func TestQueueKnowsItsLowestStamp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var q queue[int]
	var model []eventtime.Time
	for step := range 20_000 {
		if growing := step/1000%2 == 0; len(model) == 0 || growing == (r.IntN(3) > 0) {
			w := eventtime.Time(step/10 + r.IntN(50))
			q.push(event{Row: eventtime.Row{Stamp: eventtime.Stamp{W: w}}})
			model = append(model, w)
		} else if got := q.pop().Stamp.W; got != model[0] {
			t.Fatalf("step %d: popped %d, want %d", step, got, model[0])
		} else {
			model = model[1:]
		}
		if got, ok := q.lowest(); ok != (len(model) > 0) || ok && got.W != slices.Min(model) {
			t.Fatalf("step %d: the lowest of %d is not %d", step, model, got.W)
		}
	}
}

func TestRingGivesBackWhatABurstNeeded(t *testing.T) {
	var r ring[int]
	for i := range 8 * keptItems {
		r.push(i)
	}
	for i := range r.len() {
		if got := r.pop(); got != i {
			t.Fatalf("popped %d, want %d", got, i)
		}
	}
	if len(r.items) > keptItems {
		t.Errorf("an empty ring has room for %d", len(r.items))
	}
}

func TestCacheIsBoundedAndEmpties(t *testing.T) {
	now, c := time.Now(), cache[int]{life: time.Minute, calls: map[string]*call[int]{}}
	for i := range cacheWeight + 1 {
		result := &call[int]{done: true}
		c.begin(strconv.Itoa(i), result)
		c.settle(result, now)
		c.sweep(now)
	}
	if len(c.calls) != cacheWeight || c.find("0", now) != nil || c.find("1", now) == nil {
		t.Errorf("the cache holds %d results, want the newest %d", len(c.calls), cacheWeight)
	}
	if c.sweep(now.Add(time.Minute)); len(c.calls) != 0 || c.weight != 0 {
		t.Errorf("%d stale results are left, weighing %d", len(c.calls), c.weight)
	}
}
