package windows

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

func TestRowsThatAreWrittenTwiceLeaveOne(t *testing.T) {
	s := start(t)
	s.play("a@10:1 a@11:2 a@12:4")
	s.Restart(2) // the checkpoint still holds the rows
	s.Wait(0)
	s.want("totals", "a=7")
}

func TestNilIsAKey(t *testing.T) {
	s := start(t)
	s.play("10:1 @10:4")
	s.play("11:2")
	s.want("totals", "=3 =4")
}

func TestMergedSessionsAreDeleted(t *testing.T) {
	eachBudget(t, func(s script) {
		s.play("a@0:1 a@50:2 b@100:0")
		s.want("sessionTable", "a[0,30)=1 a[50,80)=2")
		s.Restart(2)
		s.play("a@25:4")
		s.want("sessionTable", "a[0,80)=7")
		s.want("sessions", "a[0,30)=1 a[50,80)=2 a[0,80)=7 -a,30)") // the end is in the key, so [0,80) replaces [50,80)
	})
}

func TestRowsThatFailAFilterAreDeleted(t *testing.T) {
	eachBudget(t, func(s script) {
		s.play("a@10:1 b@20:5 c@70:0")
		s.Restart(2)
		s.play("a@30:2 b@30:-5")
		s.want("small", "a[0,60)=1 -a,60) b[0,60)=0")
		s.want("totals", "a=3")
		s.want("ranked", "a[0,60)#1=3")
	})
}

// A window with many keys fires in slices, between which late events arrive.
func TestLateEventsMeetALargeFiring(t *testing.T) {
	const keys = 2500
	for seed, memory := range []string{"1GiB", "1GiB", "1GiB", "1GiB", "256KiB", "256KiB"} {
		s := script{sim.NewScript(t, NewWindowsJob(), "state.memory="+memory)}
		s.Rand, s.Job.Options.Parallelism = sim.New(uint64(seed)).Rand, 1+seed%2
		var events strings.Builder
		for i := range keys {
			fmt.Fprintf(&events, "k%d@70:%d ", i, keys-i)
		}
		s.Send(0, "a@10:1 "+events.String()+"z@120:0 "+strings.Repeat("a@10:1 k0@70:1 ", 200))
		s.finish()
		s.want("ranked", "a[0,60)#1=201 k0[60,120)#1=2700 k1[60,120)#2=2499")
		var sum int64
		for _, r := range sim.Rows[row](s.Script, "revised") {
			sum += r.N
		}
		if want := int64(401 + keys*(keys+1)/2); sum != want {
			t.Errorf("seed %d: the rows add up to %d, want %d", seed, sum, want)
		}
	}
}

func TestExpiredStateStartsAfreshAndItsRowStays(t *testing.T) {
	eachBudget(t, func(s script) {
		s.play("a@0:1 b@0:1 c@599:8 a@599:2 c@600:8 b@600:4")
		s.want("totals", "a=3 b=4 c=16")
	})
}

func TestExpiredStateIsFreed(t *testing.T) {
	s := start(t)
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc) //nolint:gosec // it is far below the limit
	}
	const keys = 20_000
	var sizes []int64
	p := s.Partition("arrivals", 0)
	for round := range 6 {
		for i := range keys {
			p.Add(fmt.Sprintf(`{"k":"a key that is too long to be held inline %d %d","n":1}`, round, i))
		}
		s.Wait(0)
		if len(s.Store.Entries) < keys {
			t.Fatalf("only %d entries are stored", len(s.Store.Entries))
		}
		s.Clock.Time = s.Clock.Time.Add(10 * time.Second)
		s.Wait(0)
		if len(s.Store.Entries) > 100 {
			t.Fatalf("%d entries outlive their ttl", len(s.Store.Entries))
		}
		clear(s.Output)
		sizes = append(sizes, heap())
		for i := range p.Records {
			p.Records[i].Value = nil
		}
		sizes[round] -= int64(cap(p.Records)) * int64(unsafe.Sizeof(p.Records[0]))
	}
	if growth := sizes[5] - sizes[1]; growth > 4*keys*20 {
		t.Errorf("the heap grows with the keys that have expired: %v", sizes)
	}
}
