package spill

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/cockroachdb/pebble/v2"

	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/internal/fuse"
	"github.com/streamgen/streamgen/runtime/state"
)

// A Shelf holds one structure's cold items, to be found by key, by place or by alarm. One goroutine uses it at a time.
// The items that it hands out are valid during the call that gets them, which may Put and Delete.
type Shelf struct {
	disk     *Disk
	number   uint64
	writes   *pebble.Batch
	key      []byte
	found    Item
	earliest eventtime.Time // no alarm is before it
}

// An Item is one of the parts that a key has on a shelf.
type Item struct {
	Key   state.Key
	Part  uint64
	Alarm eventtime.Time // or eventtime.Max for none
	Value []byte
}

// Place spreads keys evenly, even those of a few key groups. A shelf holds them in its order.
func Place(key state.Key) uint64 { return bits.RotateLeft64(key.Hash(), bits.Len(state.Groups-1)) }

// A key in Pebble is the number of the shelf with its kind in the last bit, a place or an alarm, the item's key and its part.
// Filters go by the first two. An item's value is its alarm and then its own.
const (
	items, alarms = 0, 1
	numberBytes   = 5
	prefixBytes   = numberBytes + 8
)

// Shelf returns an empty one.
func (d *Disk) Shelf() *Shelf {
	return &Shelf{disk: d, number: d.shelves.Add(1), earliest: eventtime.Max}
}

func (s *Shelf) space(kind uint64) []byte {
	return binary.BigEndian.AppendUint64(s.key[:0], (s.number<<1|kind)<<(64-8*numberBytes))[:numberBytes]
}

func (s *Shelf) prefix(kind, order uint64) []byte {
	s.key = binary.BigEndian.AppendUint64(s.space(kind), order)
	return s.key
}

func (s *Shelf) keyOf(kind uint64, it *Item) []byte {
	order := Place(it.Key)
	if kind == alarms {
		order = uint64(it.Alarm - eventtime.Min)
	}
	s.key = binary.BigEndian.AppendUint64(append(s.prefix(kind, order), it.Key.Text()...), it.Part)
	return s.key
}

func parse(key []byte) (order uint64, text string, part uint64) {
	end := len(key) - 8
	return binary.BigEndian.Uint64(key[numberBytes:]), unsafe.String(&key[prefixBytes], end-prefixBytes), binary.BigEndian.Uint64(key[end:])
}

// Put adds an item, or replaces one that has no alarm.
func (s *Shelf) Put(it *Item) {
	key := s.keyOf(items, it)
	op := s.batch().SetDeferred(len(key), 8+len(it.Value))
	copy(op.Key, key)
	binary.LittleEndian.PutUint64(op.Value, uint64(it.Alarm))
	copy(op.Value[8:], it.Value)
	s.disk.check(op.Finish())
	if it.Alarm != eventtime.Max {
		s.earliest = min(s.earliest, it.Alarm)
		s.disk.check(s.batch().Set(s.keyOf(alarms, it), nil, nil))
	}
}

// Silence removes an item's alarm.
func (s *Shelf) Silence(it *Item) {
	if it.Alarm != eventtime.Max {
		s.disk.check(s.batch().Delete(s.keyOf(alarms, it), nil))
	}
}

// Delete removes an item, and its alarm.
func (s *Shelf) Delete(it *Item) {
	s.Silence(it)
	s.disk.check(s.batch().Delete(s.keyOf(items, it), nil))
}

const batchBytes = 256 << 10

func (s *Shelf) batch() *pebble.Batch {
	if s.writes != nil && s.writes.Len() >= batchBytes {
		s.Flush()
	}
	if s.writes == nil {
		s.writes = s.disk.open().NewBatch()
	}
	return s.writes
}

// Flush frees the memory that the latest writes take. Reads do so themselves.
func (s *Shelf) Flush() {
	if writes := s.writes; writes != nil {
		s.writes = nil
		s.disk.check(errors.Join(writes.Commit(pebble.NoSync), writes.Close()))
	}
}

// read gives visit an iterator over one kind of key, up to but not including an order.
func (s *Shelf) read(kind, until uint64, visit func(*pebble.Iterator)) {
	s.Flush()
	bounds := pebble.IterOptions{LowerBound: slices.Clone(s.space(kind)), UseL6Filters: true}
	if bounds.UpperBound = s.prefix(kind, until); until == math.MaxUint64 {
		bounds.UpperBound = fuse.After(bounds.LowerBound)
	}
	it, err := s.disk.open().NewIter(&bounds)
	s.disk.check(err)
	defer func() { s.disk.check(it.Close()) }()
	visit(it)
}

func (s *Shelf) item(it *pebble.Iterator) *Item {
	value, err := it.ValueAndErr()
	s.disk.check(err)
	_, text, part := parse(it.Key())
	s.found = Item{state.KeyOf(text), part, eventtime.Time(binary.LittleEndian.Uint64(value)), value[8:]}
	return &s.found
}

// distinct sorts keys into the shelf's order, and drops repeats.
func distinct(keys []state.Key) []state.Key {
	slices.SortFunc(keys, func(a, b state.Key) int {
		if a.Hash() != b.Hash() {
			return cmp.Compare(Place(a), Place(b))
		}
		return cmp.Compare(a.Text(), b.Text())
	})
	return slices.CompactFunc(keys, func(a, b state.Key) bool { return a.Hash() == b.Hash() && a.Text() == b.Text() })
}

// Get is Find for keys that have only one part. It is quicker, since it does not look for more.
func (s *Shelf) Get(keys []state.Key, each func(*Item)) { s.find(keys, true, each) }

// Find calls each with every part of the keys, once. It overwrites them.
func (s *Shelf) Find(keys []state.Key, each func(*Item)) { s.find(keys, false, each) }

func (s *Shelf) find(keys []state.Key, single bool, each func(*Item)) {
	if len(keys) == 0 {
		return
	}
	s.read(items, math.MaxUint64, func(it *pebble.Iterator) {
		for _, key := range distinct(keys) {
			for it.SeekPrefixGE(s.prefix(items, Place(key))); it.Valid(); it.Next() {
				if s.item(it).Key.Text() != key.Text() {
					continue
				}
				if each(&s.found); single {
					break
				}
			}
			s.disk.check(it.Error()) // the next seek would forget it
		}
	})
}

// Range calls each with the items from one place up to another, or with math.MaxUint64 to the end, until it returns false.
func (s *Shelf) Range(from, until uint64, each func(*Item) bool) {
	s.read(items, until, func(it *pebble.Iterator) {
		for it.SeekGE(s.prefix(items, from)); it.Valid() && each(s.item(it)); it.Next() {
		}
	})
}

// Earliest returns a time that no alarm is before.
func (s *Shelf) Earliest() eventtime.Time { return s.earliest }

// Due returns, without values, at most so many items whose alarms are at w or earlier. They must be silenced or deleted.
func (s *Shelf) Due(w eventtime.Time, most int) (due []Item) {
	if w = min(w, eventtime.Max-1); s.earliest > w {
		return nil
	}
	s.read(alarms, uint64(w+1-eventtime.Min), func(it *pebble.Iterator) {
		var keeper state.Keeper
		it.SeekGE(s.prefix(alarms, uint64(s.earliest-eventtime.Min)))
		for s.earliest = w + 1; it.Valid(); it.Next() {
			order, text, part := parse(it.Key())
			at := eventtime.Time(order) + eventtime.Min
			if len(due) == most {
				s.earliest = at
				break
			}
			due = append(due, Item{Key: state.KeyOf(keeper.Keep(text)), Part: part, Alarm: at})
		}
	})
	return due
}

// Clear removes all items.
func (s *Shelf) Clear() {
	// Every reader pays for each range that has been deleted, so a few items go one by one.
	left := 256
	s.Range(0, math.MaxUint64, func(it *Item) bool {
		s.Delete(it)
		left--
		return left > 0
	})
	if s.earliest = eventtime.Max; left == 0 {
		s.disk.check(s.batch().DeleteRange(slices.Clone(s.space(items)), fuse.After(s.space(alarms)), nil))
	}
	s.Flush()
}

// SortByPlace sorts a list into a shelf's order, and returns it.
func SortByPlace[T any](list []T, place func(T) uint64) []T {
	slices.SortFunc(list, func(a, b T) int { return cmp.Compare(place(a), place(b)) })
	return list
}
