package state

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

type plainRecord struct {
	Key, Body    string
	Time, Expiry eventtime.Time
	Marked       bool
}

func plain(r *Record) plainRecord {
	return plainRecord{r.Key(), string(r.Body()), r.Time, r.Expiry, r.IsMarked()}
}

// liveFrom returns the records from a position on that have not expired, and checks the bound on their expiries.
func liveFrom(t *testing.T, l *Log, from Position, w eventtime.Time) (records []plainRecord) {
	bound := eventtime.Min
	for r, at, next := l.Next(from); r != nil; r, at, next = l.Next(next) {
		if bound = max(bound, l.EarliestFrom(at)); r.Expiry < bound || l.At(at) != r {
			t.Fatalf("the record at %d expires at %d, and the bound was %d", at, r.Expiry, bound)
		}
		if r.Expiry > w {
			records = append(records, plain(r))
		}
	}
	return records
}

func TestLogEqualsASlice(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			var l Log
			var all, unsaved []plainRecord
			var saved Position
			w, keys := eventtime.Time(-500), 1+r.IntN(3000)
			randomKey := func() string { n := r.IntN(keys); return strings.Repeat(fmt.Sprint(n), n%9) }
			for range 40 {
				for range r.IntN(1 << r.IntN(13)) {
					p := plainRecord{Key: randomKey(), Time: w + eventtime.Time(r.IntN(50)), Expiry: w + eventtime.Time(r.IntN(100)), Marked: r.IntN(2) == 0}
					size := r.IntN(40)
					if r.IntN(500) == 0 { // around the size of a chunk, and long-lived
						size, p.Expiry = logChunk-recordSize-len(p.Key)+r.IntN(40)-20, p.Expiry+300
					}
					p.Body = strings.Repeat(string(rune('a'+r.IntN(26))), size)
					if added := l.Add(KeyOf(p.Key), p.Time, p.Expiry, []byte(p.Body)); p.Marked {
						added.Mark()
					}
					all, unsaved = append(all, p), append(unsaved, p)
				}
				w += eventtime.Time(r.IntN(1 << r.IntN(10)))
				if l.Sweep(w); l.IsUnfit() || r.IntN(10) == 0 {
					if saved = l.Compact(w, saved); l.IsUnfit() {
						t.Fatal("the log is unfit after a compaction")
					}
				}
				expired := func(p plainRecord) bool { return p.Expiry <= w }
				all, unsaved = slices.DeleteFunc(all, expired), slices.DeleteFunc(unsaved, expired)
				if !slices.Equal(all, liveFrom(t, &l, 0, w)) || !slices.Equal(unsaved, liveFrom(t, &l, saved, w)) {
					t.Fatalf("at %d a scan differs", w)
				}
				if r.IntN(3) == 0 {
					saved, unsaved = l.End(), nil
				}
				for range 20 {
					key, from, to := randomKey(), w-eventtime.Time(r.IntN(50)), w+eventtime.Time(r.IntN(50))
					want := slices.DeleteFunc(slices.Clone(all), func(p plainRecord) bool { return p.Key != key || p.Time < from || p.Time > to })
					var got []plainRecord
					for _, found := range slices.Backward(l.Find(nil, KeyOf(key), from, to, w)) {
						got = append(got, plain(found))
					}
					if !slices.Equal(want, got) {
						t.Fatalf("key %q (-slice +log):\n%s", key, cmp.Diff(want, got, cmpopts.EquateEmpty()))
					}
				}
			}
			if l.Sweep(eventtime.Max); len(l.chunks) > 0 || l.count > 0 {
				t.Errorf("%d chunks and %d records are left", len(l.chunks), l.count)
			}
		})
	}
}

// A log that is swept after each record spends a chunk's positions on each, and a link has room for 2^32 chunks.
func TestLogOutlivesItsPositions(t *testing.T) {
	l := Log{first: 1<<(64-filterBits) - 4*logChunk}
	for w := range eventtime.Time(10) {
		l.Add(KeyOf("k"), w, w+1, nil)
		if found := l.Find(nil, KeyOf("k"), w, w, w); len(found) != 1 {
			t.Fatalf("record %d was not found", w)
		}
		if l.Sweep(w + 1); l.IsUnfit() {
			l.Compact(w+1, 0)
		}
	}
}
