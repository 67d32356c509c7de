// Package state holds keyed state: a hash table that allocates nothing per key, and the key groups that share keys among workers.
package state

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Groups is the number of key groups. State is held and stored by group, so it can move to any number of workers.
const Groups = 128

// A Key is key bytes, hashed and ready to be looked up. At four words, it stays in registers.
type Key struct {
	// A short key lies in the two words, with its length in the last byte, so that it compares
	// without a visit to other memory. A long one has its hash in lo and its length in hi.
	lo, hi uint64
	hash   uint64
	data   *byte
}

const (
	shortKeyBytes = 15
	kindShift     = 56
	longKey       = 0xff << kindShift // in place of the length
)

// KeyOf hashes text. The key borrows it.
func KeyOf(text string) Key {
	if isWithinReach(text) {
		return shortKey(text, (*[16]byte)(unsafe.Pointer(unsafe.StringData(text))))
	}
	if len(text) > shortKeyBytes {
		hash := xxh3.HashString(text)
		return Key{hash, longKey | uint64(len(text)), hash, unsafe.StringData(text)}
	}
	var padded [16]byte
	copy(padded[:], text)
	return shortKey(text, &padded)
}

// isWithinReach reports whether text is short, and 16 bytes may be loaded from its start because they share its page.
// Masking those costs less than any loop or branch on the length. The race detector would object to the extra bytes.
func isWithinReach(text string) bool {
	const smallestPage = 4096
	return !checked && uint(len(text)-1) < shortKeyBytes && uintptr(unsafe.Pointer(unsafe.StringData(text)))%smallestPage <= smallestPage-16
}

func shortKey(text string, padded *[16]byte) Key {
	lo, hi := shortWords(len(text), padded)
	return Key{lo, hi, hashWords(lo, hi), unsafe.StringData(text)}
}

func shortWords(n int, padded *[16]byte) (lo, hi uint64) {
	mask := &masks[n&15]
	return binary.LittleEndian.Uint64(padded[:]) & mask[0], binary.LittleEndian.Uint64(padded[8:])&mask[1] | uint64(n)<<kindShift
}

var masks = func() (masks [shortKeyBytes + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// Hash is the same in every run and release, because stored state is laid out by it.
func (k Key) Hash() uint64 { return k.hash }

// Group returns the key's group.
func (k Key) Group() int { return int(k.hash >> 57) }

// Text returns the key's bytes.
func (k Key) Text() string {
	if k.hi >= longKey {
		return unsafe.String(k.data, k.hi-longKey)
	}
	return unsafe.String(k.data, k.hi>>kindShift)
}

func hashWords(lo, hi uint64) uint64 {
	a, b := bits.Mul64(lo^0x9e3779b97f4a7c15, hi^0xd6e8feb86659fd93)
	a, b = bits.Mul64(a^b^hi, 0xbf58476d1ce4e5b9)
	return a ^ b
}
