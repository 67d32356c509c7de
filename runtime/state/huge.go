package state

import "unsafe"

const hugePageBytes = 2 << 20

// makeHuge is make for memory that is visited at random. With ordinary pages, nearly every visit
// to a large table would also miss in the CPU's cache of addresses.
func makeHuge[T any](length, capacity int) []T {
	s := make([]T, length, capacity)
	if size := uintptr(capacity) * unsafe.Sizeof(s[0]); size >= 2*hugePageBytes {
		start := unsafe.Pointer(unsafe.SliceData(s))
		skip := -uintptr(start) % hugePageBytes
		adviseHuge(unsafe.Slice((*byte)(unsafe.Add(start, skip)), (size-skip)&^(hugePageBytes-1)))
	}
	return s
}
