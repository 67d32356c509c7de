package state

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"
)

// A Table maps key bytes to values. Its zero value is empty.
// Pointers to values, and the keys that it hands out, are valid until it next changes.
type Table[V any] struct {
	// Hot spends memory on making collisions rare while the table is small: each is a mispredicted branch.
	Hot bool
	// Tracked makes it remember the keys that At and Merge visit, for Changed.
	Tracked bool

	slots   []uint64 // open addressing: the low half of a key's hash, then its entry's index plus one
	entries []entry[V]
	arena   []byte   // long keys, each after its length; their entries hold the offset
	garbage int      // bytes of the arena that deleted keys take
	changed []uint64 // a bit for each entry
}

type entry[V any] struct {
	value V // first, so that an empty one takes no room
	key   [16]byte
}

func (e *entry[V]) words() (lo, hi uint64) {
	return binary.LittleEndian.Uint64(e.key[:]), binary.LittleEndian.Uint64(e.key[8:])
}

// Len returns the number of keys.
func (t *Table[V]) Len() int { return len(t.entries) }

// Size returns the bytes of memory that the table takes, without what its values point to.
func (t *Table[V]) Size() int {
	return 8*len(t.slots) + cap(t.entries)*int(unsafe.Sizeof(entry[V]{})) + cap(t.arena)
}

// AtText is At for a key that is not hashed yet. It is quickest for a short key that is there already.
// It is not for a Tracked table.
func (t *Table[V]) AtText(text string) *V {
	if isWithinReach(text) && len(t.slots) > 0 {
		lo, hi := shortWords(len(text), (*[16]byte)(unsafe.Pointer(unsafe.StringData(text))))
		hash := hashWords(lo, hi)
		if index := uint32(t.slots[hash&uint64(len(t.slots)-1)]) - 1; uint(index) < uint(len(t.entries)) {
			e := &t.entries[index]
			if foundLo, foundHi := e.words(); foundLo == lo && foundHi == hi {
				return &e.value
			}
		}
		return t.At(Key{lo, hi, hash, unsafe.StringData(text)})
	}
	if text == "" && len(t.entries) == 1 && t.entries[0].key == [16]byte{} { // as in a stream with no key
		return &t.entries[0].value
	}
	return t.At(KeyOf(text))
}

// At returns the key's value, adding a zero one if there is none.
func (t *Table[V]) At(k Key) *V { return &t.entries[t.Index(k)].value }

// Value returns the value at an index.
func (t *Table[V]) Value(index int) *V { return &t.entries[index].value }

// Touch counts the entry at an index as visited.
func (t *Table[V]) Touch(index int) { t.track(uint32(index)) }

// Index is At, but returns the entry's index.
func (t *Table[V]) Index(k Key) int {
	if len(t.entries) == cap(t.entries) {
		t.resize(max(2*len(t.slots), 8))
	}
	slot := t.slot(k)
	if *slot == 0 {
		*slot = k.hash<<32 | uint64(len(t.entries)+1)
		t.add(k)
	}
	index := uint32(*slot) - 1
	t.track(index)
	return int(index)
}

// slot returns the key's slot, or the empty one where it belongs.
func (t *Table[V]) slot(k Key) *uint64 {
	mask := uint64(len(t.slots) - 1)
	for i := k.hash & mask; ; i = (i + 1) & mask {
		slot := &t.slots[i]
		if *slot == 0 {
			return slot
		}
		if uint32(*slot>>32) != uint32(k.hash) {
			continue
		}
		if lo, hi := t.entries[uint32(*slot)-1].words(); lo == k.lo && (hi == k.hi && hi < longKey || t.isLong(hi, k)) {
			return slot
		}
	}
}

func (t *Table[V]) track(index uint32) {
	if t.Tracked {
		t.changed[index/64] |= 1 << (index % 64)
	}
}

// Changed yields the keys that have been visited since the last call, and their values.
func (t *Table[V]) Changed(yield func(Key, *V) bool) {
	for word := range t.changed {
		for ; t.changed[word] != 0; t.changed[word] &= t.changed[word] - 1 {
			if !yield(t.Entry(64*word + bits.TrailingZeros64(t.changed[word]))) {
				return
			}
		}
	}
}

// Load is At for a value that comes from the store, and so has not changed.
func (t *Table[V]) Load(k Key) *V {
	index := t.Index(k)
	if t.Tracked {
		t.untrack(index)
	}
	return t.Value(index)
}

func (t *Table[V]) untrack(index int) { t.changed[index/64] &^= 1 << (index % 64) }

// Keys yields the keys, in the order of their entries.
func (t *Table[V]) Keys(yield func(Key) bool) {
	for i := range t.entries {
		if key, _ := t.Entry(i); !yield(key) {
			return
		}
	}
}

// Find returns the key's value, or nil.
func (t *Table[V]) Find(k Key) *V {
	if len(t.slots) == 0 {
		return nil
	}
	if slot := *t.slot(k); slot != 0 {
		return &t.entries[uint32(slot)-1].value
	}
	return nil
}

func (t *Table[V]) add(k Key) {
	hi := k.hi
	if hi >= longKey {
		hi = longKey | uint64(len(t.arena))
		t.arena = appendLong(t.arena, k.Text())
	}
	t.entries = append(t.entries, entry[V]{})
	e := &t.entries[len(t.entries)-1]
	binary.LittleEndian.PutUint64(e.key[:], k.lo)
	binary.LittleEndian.PutUint64(e.key[8:], hi)
}

func appendLong(arena []byte, key string) []byte {
	return append(binary.LittleEndian.AppendUint32(arena, uint32(len(key))), key...)
}

func (t *Table[V]) resize(slots int) {
	old := t.slots
	t.slots = makeHuge[uint64](slots, slots)
	room := len(t.slots) / 2
	if t.Hot && len(t.slots) <= 4096 {
		room = len(t.slots) / 8
	}
	t.entries = append(makeHuge[entry[V]](0, room), t.entries...)
	if t.Tracked {
		changed := make([]uint64, (room+63)/64)
		copy(changed, t.changed)
		t.changed = changed
	}
	mask := uint64(len(t.slots) - 1)
	for _, slot := range old {
		if slot != 0 {
			i := slot >> 32 & mask
			for t.slots[i] != 0 {
				i = (i + 1) & mask
			}
			t.slots[i] = slot
		}
	}
}

// Entry returns the key and value at an index. Unless some were deleted, indexes follow the order of adding.
func (t *Table[V]) Entry(i int) (Key, *V) {
	e := &t.entries[i]
	lo, hi := e.words()
	if hi >= longKey {
		text := t.longText(hi)
		return Key{lo, longKey | uint64(len(text)), lo, unsafe.StringData(text)}, &e.value
	}
	return Key{lo, hi, hashWords(lo, hi), &e.key[0]}, &e.value
}

func (t *Table[V]) longText(hi uint64) string {
	stored := t.arena[hi-longKey:]
	return unsafe.String(&stored[4], binary.LittleEndian.Uint32(stored))
}

func (t *Table[V]) isLong(hi uint64, k Key) bool { return hi >= longKey && t.longText(hi) == k.Text() }

// Merge folds the values of from into those of the same keys in t: the ones at the given indexes, or all if that is nil.
func (t *Table[V]) Merge(from *Table[V], indexes []uint32, merge func(into, from *V)) {
	const run = 32
	var keys [run]Key
	var values [run]*V
	total := len(indexes)
	if indexes == nil {
		total = from.Len()
	}
	for start := 0; start < total; start += run {
		n := min(run, total-start)
		for i := range n {
			index := start + i
			if indexes != nil {
				index = int(indexes[index])
			}
			keys[i], values[i] = from.Entry(index)
		}
		t.Warm(keys[:n])
		for i := range n {
			merge(t.At(keys[i]), values[i])
		}
	}
}

// Warm loads what looking up the keys will need. The loads do not depend on each other,
// so a table that outgrows the CPU's caches waits for memory once and not once per key.
func (t *Table[V]) Warm(keys []Key) {
	const cachedEntries = 4096
	if len(t.entries) < cachedEntries {
		return
	}
	mask := uint64(len(t.slots) - 1)
	for i := range keys {
		prefetch(unsafe.Pointer(&t.slots[keys[i].hash&mask]))
	}
	var kinds uint64
	for i := range keys {
		e := t.likely(keys[i].hash)
		prefetch(unsafe.Pointer(&e.key))
		const line = 64
		for at := uintptr(0); at < min(unsafe.Sizeof(e.value), 2*line); at += line {
			prefetch(unsafe.Add(unsafe.Pointer(e), at))
		}
		kinds = max(kinds, keys[i].hi)
	}
	for i := 0; kinds >= longKey && i < len(keys); i++ {
		if _, hi := t.likely(keys[i].hash).words(); hi >= longKey {
			prefetch(unsafe.Pointer(&t.arena[hi-longKey]))
		}
	}
}

// likely returns the entry of the first slot if its hash matches, else that of the second, or any if that is empty.
// It does so by arithmetic, since a branch would be unpredictable.
func (t *Table[V]) likely(hash uint64) *entry[V] {
	const low = math.MaxUint32
	mask := uint64(len(t.slots) - 1)
	slot, second := t.slots[hash&mask], t.slots[(hash+1)&mask]
	slot ^= (slot ^ second) & -((slot>>32 ^ hash&low + low) >> 32)
	return &t.entries[slot&low-(slot&low+low)>>32]
}

// Reset empties the table. It keeps its memory unless most of that went unused.
func (t *Table[V]) Reset() {
	if len(t.slots) > 1024 && len(t.entries) < len(t.slots)/64 {
		*t = Table[V]{Hot: t.Hot, Tracked: t.Tracked}
		return
	}
	clear(t.slots)
	clear(t.changed)
	clear(t.entries)
	t.entries, t.arena, t.garbage = t.entries[:0], t.arena[:0], 0
}
