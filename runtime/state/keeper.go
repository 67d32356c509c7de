package state

import (
	"strings"
	"unsafe"
)

// A Keeper copies borrowed strings so that they last, with one allocation for many.
type Keeper struct{ chunk []byte }

// A kept string holds on to its whole chunk, so chunks are small.
const chunkBytes = 512

// Keep returns a copy of s that is never overwritten.
func (k *Keeper) Keep(s string) string {
	if len(s) == 0 || len(s) > chunkBytes/2 {
		return strings.Clone(s)
	}
	if len(s) > cap(k.chunk)-len(k.chunk) {
		k.chunk = make([]byte, 0, chunkBytes)
	}
	k.chunk = append(k.chunk, s...)
	return unsafe.String(&k.chunk[len(k.chunk)-len(s)], len(s))
}

// KeepBytes is Keep for bytes, which must not be changed.
func (k *Keeper) KeepBytes(b []byte) []byte {
	kept := k.Keep(unsafe.String(unsafe.SliceData(b), len(b)))
	return unsafe.Slice(unsafe.StringData(kept), len(kept))
}
