package lookup

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/golden/internal/rows"
	"github.com/streamgen/streamgen/golden/internal/sim"
)

var seeds = flag.Uint64("seeds", 60, "how many random runs to make")

// A read is an order and the watermark that it meets.
type read struct {
	Order
	w int64
}

const partitionIDs = 1000

// fill gives the world random partitions, and returns their orders in the reading order.
func fill(w *sim.World) (reads []read) {
	r := w.Rand
	for number := range 1 + r.IntN(4) {
		p, now, watermark := w.Partition("orders", number), int64(r.IntN(500)), int64(math.MinInt64)
		for i := range r.IntN(400) {
			now += int64(r.IntN(10))
			o := Order{ID: int64(number*partitionIDs + i), User: fmt.Sprint("u", r.IntN(30)), T: now + int64(r.IntN(60))}
			if o.Via = []string{"", "", "cached", "lenient"}[r.IntN(4)]; o.Via != "" && r.IntN(5) == 0 {
				o.User = "fails"
			}
			for range r.IntN(3) {
				o.Tags = append(o.Tags, fmt.Sprint("tag", r.IntN(99)))
			}
			p.Add(line(o))
			reads, watermark = append(reads, read{o, watermark}), max(watermark, o.T-20)
		}
	}
	slices.SortStableFunc(reads, func(a, b read) int { return cmp.Compare(a.w, b.w) })
	return reads
}

func expected(reads []read) map[string][]byte {
	want, seen, totals := map[string][]byte{}, map[string]bool{}, map[[2]any]int64{}
	add := func(sink string, row any) { want[sink] = append(want[sink], line(row)+"\n"...) }
	for _, o := range reads {
		row := Enriched{ID: o.ID, User: o.User, Tags: o.Tags, Name: "Dr " + o.User, At: o.T}
		switch {
		case o.User == "fails":
			add(o.Via+"_failed", o.Order)
		case o.Via != "":
			add(o.Via, row)
		default:
			add("enriched", row)
			add("topic", row)
			if !seen[o.User] {
				seen[o.User] = true
				add("firsts", row)
			}
			if end := o.T/100*100 + 100; o.w >= end {
				add("late", row)
			} else {
				totals[[2]any{row.Name, end}]++
			}
		}
	}
	for key, count := range totals {
		name := key[0].(string)
		add("named", Enriched{ID: count, User: name, Name: "Dr " + name, At: key[1].(int64) - 1})
	}
	return want
}

// erratic takes its time, and spoils the copy that it is given.
func erratic(ctx context.Context, o *Order) error {
	time.Sleep(time.Duration(o.ID*o.T%23) * time.Millisecond)
	clear(o.Tags)
	return byName(ctx, o)
}

// The seed picks the input and the workers' turns, but not the order in which calls that end together are seen.
func TestEqualsASingleReaderThroughCrashes(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { compare(t, seed) })
		})
	}
}

func compare(t *testing.T, seed uint64) {
	defer time.Sleep(time.Hour) // for the calls of runs that have crashed
	w, ctx := sim.New(seed), serving(t.Context(), erratic)
	want := expected(fill(w))
	j := w.Connect(NewLookupJob())
	j.Options.Parallelism, j.Options.Bounded = 1+w.Rand.IntN(5), true
	j.Options.Set = append(j.Options.Set, w.Memory()...)
	var err error
	switch seed % 5 {
	case 1:
		err = w.Cluster(ctx, j, 1+w.Rand.IntN(5), w.Rand.IntN(12))
	case 0:
		j.Options.Clock = nil // so that there are checkpoints on the way
		err = j.Run(ctx)
	default:
		err = w.Crash(ctx, j, w.Rand.IntN(16), func() { time.Sleep(time.Duration(w.Rand.IntN(2000)) * time.Microsecond) })
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, sink := range j.Graph.Sinks {
		if diff := rows.Diff(want[sink.Name], w.Lines(sink.Name)); diff != "" {
			t.Errorf("%s (-single reader +job):\n%s", sink.Name, diff)
		}
	}
	for _, sink := range []string{"enriched", "topic", "cached", "lenient", "lenient_failed"} {
		got := sim.Rows[Enriched](&sim.Script{T: t, World: w}, sink)
		slices.SortStableFunc(got, func(a, b Enriched) int { return cmp.Compare(a.ID/partitionIDs, b.ID/partitionIDs) })
		sorted := slices.SortedFunc(slices.Values(got), func(a, b Enriched) int { return cmp.Compare(a.ID, b.ID) })
		if diff := gocmp.Diff(sorted, got); diff != "" {
			t.Errorf("%s has a partition's rows out of order:\n%s", sink, diff)
		}
	}
	for key := range w.Store.Entries {
		if key != "manifest" && !strings.HasPrefix(key, "state/firsts/") {
			t.Errorf("the last checkpoint still has %q", key)
		}
	}
}
