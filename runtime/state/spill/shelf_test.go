package spill

import (
	"fmt"
	"log/slog"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

type name struct {
	Key  string
	Part uint64
}

type content struct {
	Alarm eventtime.Time
	Value string
}

// A model is what a shelf should hold.
type model map[name]content

func (m model) add(it *Item) {
	m[name{string([]byte(it.Key.Text())), it.Part}] = content{it.Alarm, string(it.Value)}
}

func (m model) only(keep func(name, content) bool) model {
	kept := maps.Clone(m)
	maps.DeleteFunc(kept, func(n name, c content) bool { return !keep(n, c) })
	return kept
}

func (m model) item(n name) *Item {
	return &Item{Key: state.KeyOf(n.Key), Part: n.Part, Alarm: m[n].Alarm, Value: []byte(m[n].Value)}
}

func TestShelvesAgreeWithMaps(t *testing.T) {
	for seed := range uint64(3) {
		disk := &Disk{Dir: func() (string, error) { return t.TempDir(), nil }, Cache: 128 << 10, Log: slog.New(slog.DiscardHandler)}
		random := rand.New(rand.NewPCG(seed, 0))
		shelves, models := []*Shelf{disk.Shelf(), disk.Shelf()}, []model{{}, {}}
		for turn := range 200 {
			i := random.IntN(len(shelves))
			write(random, shelves[i], models[i])
			if want, got := ask(t, random, shelves[i], models[i]); !maps.Equal(want, got) {
				t.Fatalf("seed %d, turn %d (-want +got):\n%s", seed, turn, cmp.Diff(want, got))
			}
			if random.IntN(20) == 0 {
				shelves[i].Clear()
				clear(models[i])
			}
		}
		if err := disk.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

// randomKey gives keys that begin with each other, and the empty one.
func randomKey(random *rand.Rand) string {
	text := fmt.Sprint(random.IntN(1000), "\x00\xff")
	return text[:random.IntN(len(text)+1)]
}

func write(random *rand.Rand, s *Shelf, m model) {
	for range random.IntN(200) {
		n := name{randomKey(random), random.Uint64N(3)}
		if _, has := m[n]; has {
			s.Delete(m.item(n))
			delete(m, n)
		}
		if random.IntN(4) > 0 {
			alarm := []eventtime.Time{eventtime.Max, eventtime.Time(random.IntN(200) - 100)}[random.IntN(2)]
			m[n] = content{alarm, fmt.Sprintf("%.*s", random.IntN(20), fmt.Sprint(random.Uint64()))}
			s.Put(m.item(n))
		}
	}
}

// ask reads a shelf in one of its ways.
func ask(t *testing.T, random *rand.Rand, s *Shelf, m model) (want, got model) {
	got = model{}
	switch random.IntN(3) {
	case 0:
		var texts []string
		var keys []state.Key
		for range 50 {
			text := randomKey(random)
			texts, keys = append(texts, text), append(keys, state.KeyOf(text))
		}
		s.Find(keys, got.add)
		return m.only(func(n name, _ content) bool { return slices.Contains(texts, n.Key) }), got
	case 1:
		from := random.Uint64N(1 << 63)
		until := []uint64{from + 1<<62, math.MaxUint64}[random.IntN(2)]
		s.Range(from, until, func(it *Item) bool { got.add(it); return true })
		return m.only(func(n name, _ content) bool { p := Place(state.KeyOf(n.Key)); return p >= from && p < until }), got
	}
	w := eventtime.Time(random.IntN(200) - 100)
	want = m.only(func(_ name, c content) bool { return c.Alarm <= w })
	for due := s.Due(w, 7); len(due) > 0; due = s.Due(w, 7) {
		for _, it := range due {
			n := name{it.Key.Text(), it.Part}
			got[n] = content{it.Alarm, m[n].Value}
			s.Delete(&it)
			delete(m, n)
		}
	}
	if s.Earliest() <= w {
		t.Errorf("all alarms up to %d are gone, but the earliest is %d", w, s.Earliest())
	}
	return want, got
}
