package joins

import (
	"bytes"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

var seeds = flag.Uint64("seeds", 30, "how many random runs to make")

var names = []string{"", "a", "b", "eight888", "fifteen-bytes-k", "a key that is too long to be held inline", strings.Repeat("long", 100)}

// fill gives the world random partitions: some empty, some far apart, all out of order, with many ties.
// A large run has so many events in each join that its logs grow, shrink and are swept.
func fill(w *sim.World, large bool) (logs []log) {
	r, id := w.Rand, int64(0)
	keys, spread := 1+r.IntN(len(names)), 1+r.IntN(2000)
	for _, source := range []string{"a", "b"} {
		for number := range 1 + r.IntN(3) {
			l, p := log{source: source, bound: map[string]int64{"a": 20, "b": 5}[source], w: -never}, w.Partition(source, number)
			now, pace, disorder, count := int64(r.IntN(spread)/5*5-1000), 2+r.IntN(8), 1+r.IntN(12), r.IntN(4)*r.IntN(100)
			if large {
				count = 2500
			}
			for i := range count {
				if id++; !large || i > 2000 || r.IntN(20) == 0 {
					now += int64(r.IntN(pace) * 5)
				}
				e := Event{ID: id, Key: names[r.IntN(keys)], Pad: pad(w, id), T: now - int64(r.IntN(disorder)*5)}
				if r.IntN(4) > 0 {
					e.N = new(int64(r.IntN(4)))
				}
				if large {
					e.Key, e.N = fmt.Sprint(e.Key, r.IntN(100)), new(int64(r.IntN(20)))
				}
				l.events = append(l.events, e)
				p.Add(string(bytes.TrimSpace(lines([]Event{e}))))
			}
			logs = append(logs, l)
		}
	}
	return logs
}

func pad(w *sim.World, id int64) string {
	size := w.Rand.IntN(30)
	if w.Rand.IntN(300) == 0 {
		size = 1<<16 - 100 + w.Rand.IntN(200)
	}
	return strings.Repeat(string(rune('a'+id%26)), size)
}

// fillTable writes, moves and deletes rows, and returns those that are left. A record's key is not its row's.
func fillTable(w *sim.World) map[string]Price {
	table, writers, id := map[string]Price{}, map[string]string{}, int64(0)
	for number := range 1 + w.Rand.IntN(3) {
		p := w.Partition("prices", number)
		for range w.Rand.IntN(20) {
			id++
			writer, price := fmt.Sprintf(`{"row":%d%d}`, number, w.Rand.IntN(4)), Price{id, names[w.Rand.IntN(len(names))], pad(w, id)}
			for key := range table {
				if writers[key] == writer {
					delete(table, key)
				}
			}
			if w.Rand.IntN(4) == 0 {
				p.Add("")
			} else {
				table[price.Key], writers[price.Key] = price, writer
				p.Add(string(bytes.TrimSpace(lines([]Price{price}))))
			}
			p.Records[len(p.Records)-1].Key = []byte(writer)
		}
	}
	return table
}

// unmatched returns the first few lines that only one of two texts has. Whole diffs would be too slow for large runs.
func unmatched(want, got []byte) (found []string) {
	surplus := map[string]int{}
	for sign, text := range map[int][]byte{-1: want, 1: got} {
		for line := range bytes.Lines(text) {
			surplus[string(line)] += sign
		}
	}
	for line, n := range surplus {
		if n != 0 {
			found = append(found, fmt.Sprintf("%+d %.150s", n, strings.TrimSpace(line)))
		}
	}
	slices.Sort(found)
	return found[:min(len(found), 6)]
}

// Replay one with: go test ./golden/jobs/joins -run 'TestEqualsASingleReader/seed_7$'
func TestEqualsASingleReader(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w, large := sim.New(seed), seed%13 == 8
			logs, table := fill(w, large), fillTable(w)
			j := w.Connect(NewJoinsJob())
			j.Options.Parallelism, j.Options.Bounded, j.Options.Batch = 1+w.Rand.IntN(5), true, seed%7 == 0
			j.Options.Set = append(j.Options.Set, w.Memory()...)
			var err error
			switch seed % 5 {
			case 0:
				err = j.Run(t.Context()) // on goroutines
			case 1:
				err = w.Cluster(t.Context(), j, 1+w.Rand.IntN(5), w.Rand.IntN(12))
			default:
				err = w.Crash(t.Context(), j, w.Rand.IntN(30), nil)
			}
			if err != nil {
				t.Fatal(err)
			}
			want := expected(logs, table, j.Options.Batch)
			for _, sink := range j.Graph.Sinks {
				if diff := unmatched(want[sink.Name], w.Lines(sink.Name)); len(diff) > 0 {
					t.Errorf("%s (-single reader +job):\n%s", sink.Name, strings.Join(diff, "\n"))
				}
			}
		})
	}
}
