package state

import "unsafe"

const hugePageBytes = 2 << 20

// makeHuge is make for memory that is visited at random. With ordinary pages, nearly every visit
// to a large table would also miss in the CPU's cache of addresses.
func makeHuge[T any](length, capacity int) []T {
	each := unsafe.Sizeof(*new(T))
	size := uintptr(capacity) * each
	if size < hugePageBytes {
		return make([]T, length, capacity)
	}
	// It starts at a huge page. What is skipped for that is never touched, so it takes no memory.
	s := make([]T, capacity+int(hugePageBytes/each)+1)
	start := unsafe.Pointer(unsafe.SliceData(s))
	skip := -uintptr(start) % hugePageBytes
	adviseHuge(unsafe.Slice((*byte)(unsafe.Add(start, skip)), size&^(hugePageBytes-1)))
	first := int((skip + each - 1) / each)
	return s[first : first+length : first+capacity]
}
