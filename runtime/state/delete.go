package state

import "encoding/binary"

// Delete removes the entry at an index. The last entry takes its place, so the entries stay dense and memory can be given back.
func (t *Table[V]) Delete(index int) {
	key, _ := t.Entry(index)
	if key.hi >= longKey {
		t.garbage += 4 + len(key.Text())
	}
	t.vacate(t.slotOf(key, index))
	last := len(t.entries) - 1
	if index != last {
		moved, _ := t.Entry(last)
		t.slots[t.slotOf(moved, last)] -= uint64(last - index)
		t.entries[index] = t.entries[last]
	}
	if t.Tracked {
		wasChanged := t.HasChanged(last)
		if t.untrack(index); wasChanged {
			t.track(uint32(index))
		}
		t.untrack(last)
	}
	t.entries[last] = entry[V]{}
	t.entries = t.entries[:last]

	const small = 1024
	if len(t.slots) > small && last < len(t.slots)/16 {
		t.resize(len(t.slots) / 2)
	}
	if t.garbage > small && t.garbage > len(t.arena)/2 && t.garbage > last {
		t.compact()
	}
}

func (t *Table[V]) slotOf(k Key, index int) uint64 {
	mask := uint64(len(t.slots) - 1)
	i := k.hash & mask
	for uint32(t.slots[i]) != uint32(index+1) {
		i = (i + 1) & mask
	}
	return i
}

// vacate empties a slot, moving back those that were placed past it, so that no lookup stops short.
func (t *Table[V]) vacate(hole uint64) {
	mask := uint64(len(t.slots) - 1)
	for i := (hole + 1) & mask; t.slots[i] != 0; i = (i + 1) & mask {
		if home := t.slots[i] >> 32; (i-home)&mask >= (i-hole)&mask {
			t.slots[hole], hole = t.slots[i], i
		}
	}
	t.slots[hole] = 0
}

// compact drops the long keys of deleted entries.
func (t *Table[V]) compact() {
	arena := make([]byte, 0, 2*(len(t.arena)-t.garbage))
	for i := range t.entries {
		if _, hi := t.entries[i].words(); hi >= longKey {
			binary.LittleEndian.PutUint64(t.entries[i].key[8:], longKey|uint64(len(arena)))
			arena = appendLong(arena, t.longText(hi))
		}
	}
	t.arena, t.garbage = arena, 0
}
