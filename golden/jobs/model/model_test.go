package model

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/golden/internal/rows"
	"github.com/streamgen/streamgen/golden/internal/sim"
)

var seeds = flag.Uint64("seeds", 40, "how many random runs to make")

// fill gives the world random partitions: some empty, some far apart, all out of order, with many ties.
func fill(w *sim.World) (logs []log) {
	r, id := w.Rand, int64(0)
	names := []string{"", "a", "b", "eight888", "fifteen-bytes-k", "a key that is too long to be held inline"}
	for _, source := range []string{"a", "b"} {
		for number := range 1 + r.IntN(3) {
			l, p := log{bound: map[string]int64{"a": 20}[source], w: minusInfinity}, w.Partition(source, number)
			now, pace, disorder := int64(r.IntN(4000)-2000), 1+r.IntN(8), 1+r.IntN(40)
			for range r.IntN(4) * r.IntN(150) {
				id, now = id+1, now+int64(r.IntN(pace)*5)
				e := Event{ID: id, Key: names[r.IntN(len(names))], Tag: fmt.Sprint("tag", r.IntN(9)), Skip: r.IntN(10) == 0, T: now - int64(r.IntN(disorder)*5)}
				if r.IntN(3) > 0 {
					e.N = new(int64(r.IntN(1000) - 500))
				}
				l.events = append(l.events, e)
				p.Add(strings.TrimSpace(string(lines([]Event{e}))))
			}
			logs = append(logs, l)
		}
	}
	return logs
}

// Replay one with: go test ./golden/jobs/model -run 'TestEqualsASingleReader/seed_7$'
func TestEqualsASingleReader(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := sim.New(seed)
			logs := fill(w)
			j := w.Connect(NewModelJob())
			j.Options.Parallelism, j.Options.Bounded, j.Options.Batch = 1+w.Rand.IntN(5), true, seed%7 == 0
			j.Options.Set = w.Memory()
			var err error
			switch seed % 5 {
			case 0:
				err = j.Run(t.Context()) // on goroutines
			case 1:
				err = w.Cluster(t.Context(), j, 1+w.Rand.IntN(5), w.Rand.IntN(12))
			default:
				err = w.Crash(t.Context(), j, w.Rand.IntN(12), nil)
			}
			if err != nil {
				t.Fatal(err)
			}
			for sink, want := range expected(logs, j.Options.Batch) {
				if diff := rows.Diff(want, w.Lines(sink), keys[sink]...); diff != "" {
					t.Errorf("%s (-single reader +job):\n%s", sink, diff)
				}
			}
			if len(w.Store.Entries) != 1 {
				t.Errorf("the last checkpoint has %d entries, want only its manifest", len(w.Store.Entries))
			}
		})
	}
}

// One partition has an event a second and the other a hundred. Whatever is read ahead waits in memory.
func TestReadsLaggardsFirst(t *testing.T) {
	const seconds = 3000
	for parallelism := 1; parallelism <= 3; parallelism++ {
		w := sim.New(uint64(parallelism))
		w.Whole = true
		sparse, dense := w.Partition("a", 0), w.Partition("b", 0)
		for i := range seconds * 100 {
			event := fmt.Sprintf(`{"key":"k","n":1,"skip":true,"t":%d}`, i*10)
			if dense.Add(event); i%100 == 0 {
				sparse.Add(event)
			}
		}
		j := w.Connect(NewModelJob())
		j.Options.Parallelism, j.Options.Bounded = parallelism, true
		lead := 0
		if err := w.Run(t.Context(), j, func() { lead = max(lead, sparse.Read-dense.Read/100, dense.Read/100-sparse.Read) }); err != nil {
			t.Fatal(err)
		}
		if lead > 1000 {
			t.Errorf("at parallelism %d one partition got %d s ahead of the other", parallelism, lead)
		}
	}
}
