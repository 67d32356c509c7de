package keyed

import (
	"math"
	"math/bits"
	"slices"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/state/spill"
)

// cold is the part of a Store that is on disk. A key that is recalled leaves its item there, but not its alarm.
type cold struct {
	shelf    *spill.Shelf // nil until it spills
	coldKeys int          // that are not in memory
	now      uint32       // counts the runs of keys
	cursor   uint64       // the place from which the last keys are recalled
	wanted   []state.Key
	coder    binwire.Coder

	unvisited binwire.Coder // the keys that have been written and spilled since the last Each
	listed    bool          // that has them all
}

// usage is what decides whether a key is spilled.
type usage struct {
	usedAt   uint32
	sizeBits uint8 // of its item
	shelved  bool  // it has one
	touched  bool  // since it was recalled
}

// age is how long a key has been unused. A large one stays until it has been so for long enough to be worth reading again.
func (u usage) age(now uint32) int64 {
	const largeBits, bytesPerRunBits = 16, 10
	if age := int64(now - u.usedAt); u.sizeBits <= largeBits || age >= 1<<(u.sizeBits-bytesPerRunBits) {
		return age
	}
	return -1
}

// Weigh implements engine.Spiller.
func (s *Store[V]) Weigh() engine.Weight {
	w := engine.Weight{Held: s.table.Claim(), Unsaved: s.table.Unsaved() + 4*len(s.deleted.Bytes)}
	if w.Held > 0 {
		w.Held += s.alarms.Size()
	}
	return w
}

// Spill implements engine.Spiller. It moves the quarter of the keys that have been unused for longest.
func (s *Store[V]) Spill(int) bool {
	n := s.table.Len()
	if n == 0 {
		return false
	}
	if s.shelf == nil {
		s.shelf = s.port.Shelf()
	}
	to := s.port.Saver()
	if to != nil {
		s.saveDeletes(to)
	}
	for _, v := range s.victims() {
		s.shelve(to, v.index)
	}
	for i := n - 1; i >= 0; i-- {
		if s.table.Value(i).sizeBits == gone {
			s.forget(i)
			s.coldKeys++
		}
	}
	s.table.Trim()
	return s.table.Len() < n
}

// gone, as a key's sizeBits, says that it has just been spilled.
const gone = math.MaxUint8

type victim struct {
	place uint64
	index int
}

// victims returns the keys to spill, in the order in which the shelf takes them most quickly.
func (s *Store[V]) victims() []victim {
	const samples, least = 256, 64
	n := s.table.Len()
	var ages []int64
	state.Sum(n, samples, func(i int) int { ages = append(ages, s.table.Value(i).age(s.now)); return 0 })
	slices.Sort(ages)
	count, oldest := max(n/4, least), max(ages[len(ages)*3/4], 0)
	if n <= least {
		oldest = 0
	}
	list := make([]victim, 0, min(n, count))
	for i := 0; i < n && len(list) < count; i++ {
		if s.table.Value(i).age(s.now) >= oldest {
			key, _ := s.table.Entry(i)
			list = append(list, victim{spill.Place(key), i})
		}
	}
	return spill.SortByPlace(list, func(v victim) uint64 { return v.place })
}

func (s *Store[V]) shelve(to *engine.Saver, index int) {
	key, slot := s.table.Entry(index)
	changed := s.table.HasChanged(index)
	if slot.sizeBits = gone; slot.shelved && !slot.touched && !changed && !s.alarmed {
		return
	}
	if slot.touched && s.listed {
		binwire.String(&s.unvisited, new(key.Text()))
		if s.listed = len(s.unvisited.Bytes) < s.port.Share()/16; !s.listed {
			s.unvisited.Bytes = nil
		}
	}
	s.coder.Bytes = s.coder.Bytes[:0]
	item := spill.Item{Key: key, Alarm: s.code(&slot.value, &s.coder)}
	if s.coder.Err() != nil {
		panic(s.coder.Err()) // from the user's own marshaler
	}
	if item.Value = s.coder.Bytes; !s.alarmed {
		item.Alarm = eventtime.Max
	}
	if s.shelf.Put(&item); changed {
		s.put(to, key, &slot.value, func(c *binwire.Coder) { c.Bytes = append(c.Bytes, item.Value...) })
	}
}

func (s *Store[V]) unshelve(key state.Key) {
	s.shelf.Delete(&spill.Item{Key: key, Alarm: eventtime.Max})
}

// recall brings back those of the keys that are on the shelf.
func (s *Store[V]) recall(keys []state.Key) {
	s.wanted = s.wanted[:0]
	for _, key := range keys {
		if s.table.Find(key) == nil {
			s.wanted = append(s.wanted, key)
		}
	}
	s.shelf.Get(s.wanted, s.admit)
}

func (s *Store[V]) admit(item *spill.Item) {
	c := binwire.Read(item.Value)
	slot := s.load(item.Key, &c)
	if c.Err() != nil {
		panic(c.Err()) // from the user's own marshaler
	}
	slot.shelved, slot.sizeBits = true, uint8(bits.Len(uint(len(item.Value))))
	s.shelf.Silence(item)
	s.coldKeys--
}

// recallDue brings back some of the keys whose alarms are at w or earlier, and reports whether there were any.
func (s *Store[V]) recallDue(w eventtime.Time, most int) bool {
	before, room := s.coldKeys, max(s.port.Share()/16, 1)
	if w == eventtime.Max { // all are, and reading them in order is far quicker
		from := s.cursor
		s.cursor = 0
		s.shelf.Range(from, math.MaxUint64, func(item *spill.Item) bool {
			if before-s.coldKeys == most || room <= 0 {
				s.cursor = spill.Place(item.Key)
				return false
			}
			if s.table.Find(item.Key) == nil {
				room -= len(item.Value)
				s.admit(item)
			}
			return true
		})
		return from > 0 || s.coldKeys < before
	}
	s.wanted = s.wanted[:0]
	for _, item := range s.shelf.Due(w, min(most, 1024)) {
		s.wanted = append(s.wanted, item.Key)
	}
	s.shelf.Get(s.wanted, s.admit)
	return s.coldKeys < before
}

// Each lets visit change the state of any key, as long as its alarm stays right. visit reports whether it did.
// It may be spared the keys on disk that have not been given to At since the last call.
func (s *Store[V]) Each(visit func(state.Key, *V) bool) {
	for i := range s.table.Len() {
		if key, slot := s.table.Entry(i); visit(key, &slot.value) {
			s.At(key)
		}
	}
	look := func(item *spill.Item) {
		if s.table.Find(item.Key) != nil {
			return
		}
		var v V
		if s.code(&v, new(binwire.Read(item.Value))); visit(item.Key, &v) {
			s.admit(item)
			_, hot := s.At(item.Key)
			*hot = v
		}
	}
	switch {
	case s.coldKeys == 0:
	case s.listed:
		var keys []state.Key
		for list := binwire.Borrow(s.unvisited.Bytes); len(list.Bytes) > 0; {
			var text string
			binwire.String(&list, &text)
			keys = append(keys, state.KeyOf(text))
		}
		s.shelf.Get(keys, look)
	default:
		s.shelf.Range(0, math.MaxUint64, func(item *spill.Item) bool { look(item); return true })
	}
	s.unvisited.Bytes, s.listed = nil, true
}
