// Package state holds keyed state: a hash table that allocates nothing per key, and the key groups that share keys among workers.
package state

import (
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Groups is the number of key groups. State is held and stored by group, so it can move to any number of workers.
const Groups = 128

// A Key is key bytes, hashed and ready to be looked up.
type Key struct {
	// A short key lies in the two words, with its length in the last byte, so that it compares
	// without a visit to other memory. A long one has its hash in lo.
	lo, hi uint64
	hash   uint64
	text   string
}

const (
	shortKeyBytes = 15
	longKey       = 0xff // in place of the length
	kindShift     = 56
)

// KeyOf hashes text. The key borrows it.
func KeyOf(text string) Key {
	var lo, hi uint64
	switch n := uint(len(text)); {
	case n > shortKeyBytes:
		hash := xxh3.HashString(text)
		return Key{hash, longKey << kindShift, hash, text}
	case n >= 8:
		lo, hi = load64(text), load64(text[n-8:])>>(8*(16-n))
	case n >= 4:
		lo = load32(text) | load32(text[n-4:])<<(8*(n-4))
	case n > 0:
		lo = uint64(text[0]) | uint64(text[n/2])<<(8*(n/2)) | uint64(text[n-1])<<(8*(n-1))
	}
	hi |= uint64(len(text)) << kindShift
	return Key{lo, hi, hashWords(lo, hi), text}
}

// Hash is the same in every run and release, because stored state is laid out by it.
func (k Key) Hash() uint64 { return k.hash }

// Group returns the key's group.
func (k Key) Group() int { return int(k.hash >> 57) }

// Text returns the key's bytes.
func (k Key) Text() string { return k.text }

func hashWords(lo, hi uint64) uint64 {
	a, b := bits.Mul64(lo^0x9e3779b97f4a7c15, hi^0xd6e8feb86659fd93)
	a, b = bits.Mul64(a^b^hi, 0xbf58476d1ce4e5b9)
	return a ^ b
}

func load64(s string) uint64 { return load32(s) | load32(s[4:])<<32 }

func load32(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}
