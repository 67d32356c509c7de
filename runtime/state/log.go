package state

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A Log holds records under keys, any number for each, that expire in about the order in which they were added.
// Its zero value is empty.
//
// Records are appended to chunks, and each links to the last one whose key had the same bucket. A chunk is freed whole,
// and a link to one that is gone ends the chain. So unlike in a Table, expiry costs nothing for each record.
type Log struct {
	buckets []link
	chunks  []chunk
	first   Position // of chunks[0]
	count   int
	spares  [][]byte // chunks to use again
	sheds   bool     // so memory is short, and it keeps no spares or slabs
}

// A Position is a record's place in a Log: the number of its chunk, then its offset there. Later records have higher ones.
type Position uint64

const (
	offsetBits = 16
	logChunk   = 1 << offsetBits
)

// A link is a Position, then a filter of the hashes in the chain that starts there. Most searches for an absent key end at it.
type link uint64

const (
	filterBits = 16
	// lastPosition is half of what a link can hold. A sparse log spends a chunk on each record, and gets there within weeks.
	lastPosition = 1 << (64 - filterBits - 1)
)

func (l link) position() Position { return Position(l >> filterBits) }

func filterOf(k Key) link { return 1 << (k.hash >> 32 % filterBits) }

type chunk struct {
	bytes  []byte
	count  int
	latest eventtime.Time // of its records' expiries
	// earliest is the same of its records and all later ones.
	earliest eventtime.Time
}

// A Record is followed in memory by its key and its body. It is valid until the log is next swept or compacted.
type Record struct {
	Time, Expiry eventtime.Time
	previous     link
	keySize      uint32
	bodySize     uint32 // then the mark
}

const (
	recordSize = int(unsafe.Sizeof(Record{}))
	marked     = 1 << 31
)

// Bytes returns the key and the body together.
func (r *Record) Bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(r)), recordSize+int(r.keySize+r.bodySize&^marked))[recordSize:]
}

// Key returns the record's key.
func (r *Record) Key() string { return unsafe.String(unsafe.SliceData(r.Bytes()), r.keySize) }

// Body returns the record's body.
func (r *Record) Body() []byte { return r.Bytes()[r.keySize:] }

// Mark sets a flag for the log's user.
func (r *Record) Mark() { r.bodySize |= marked }

// IsMarked reports whether Mark has been called.
func (r *Record) IsMarked() bool { return r.bodySize&marked != 0 }

func paddedSize(bytes int) int { return (recordSize + bytes + 7) &^ 7 }

// Add appends a record.
func (l *Log) Add(k Key, t, expiry eventtime.Time, body []byte) *Record {
	key := k.Text()
	size := paddedSize(len(key) + len(body))
	if len(l.chunks) == 0 || len(l.chunks[len(l.chunks)-1].bytes)+size >= logChunk {
		l.addChunk(size)
	}
	at, c := l.End(), &l.chunks[len(l.chunks)-1]
	offset := len(c.bytes)
	c.bytes, c.count, c.latest, l.count = c.bytes[:offset+size], c.count+1, max(c.latest, expiry), l.count+1
	for i := len(l.chunks) - 1; i >= 0 && l.chunks[i].earliest > expiry; i-- {
		l.chunks[i].earliest = expiry
	}

	bucket := l.bucket(k)
	previous := *bucket
	if previous.position() < l.first {
		previous = 0
	}
	*bucket = link(at)<<filterBits | previous&(1<<filterBits-1) | filterOf(k)
	r := (*Record)(unsafe.Pointer(&c.bytes[offset]))
	r.Time, r.Expiry, r.previous, r.keySize, r.bodySize = t, expiry, previous, uint32(len(key)), uint32(len(body))
	copy(c.bytes[offset+recordSize+copy(c.bytes[offset+recordSize:], key):], body)
	return r
}

func (l *Log) bucket(k Key) *link { return &l.buckets[k.hash&uint64(len(l.buckets)-1)] }

const leastBuckets = 1024

func (l *Log) addChunk(size int) {
	if l.buckets == nil {
		l.buckets, l.first = make([]link, leastBuckets), max(l.first, logChunk)
	}
	c := chunk{latest: eventtime.Min, earliest: eventtime.Max}
	switch {
	case size > logChunk || len(l.spares) == 0 && (len(l.chunks) < slabChunks || l.sheds):
		c.bytes = make([]byte, 0, max(size, logChunk))
	case len(l.spares) == 0: // the log is large, and searched at random
		for bytes := range slices.Chunk(makeHuge[byte](slabChunks*logChunk, slabChunks*logChunk), logChunk) {
			l.spares = append(l.spares, bytes[:0])
		}
		fallthrough
	default:
		c.bytes, l.spares = l.spares[len(l.spares)-1], l.spares[:len(l.spares)-1]
	}
	l.chunks = append(l.chunks, c)
}

// slabChunks are allocated together once a log has as many.
const slabChunks = 2 * hugePageBytes / logChunk

// End returns a position above every record, and no higher than that of the next.
func (l *Log) End() Position {
	if len(l.chunks) == 0 {
		return l.first
	}
	last := len(l.chunks) - 1
	return l.first + Position(last*logChunk+min(len(l.chunks[last].bytes), logChunk-1))
}

// At returns the record at a position, or nil if it has been freed.
func (l *Log) At(p Position) *Record {
	if p < l.first {
		return nil
	}
	return (*Record)(unsafe.Pointer(&l.chunks[(p-l.first)>>offsetBits].bytes[p%logChunk]))
}

// Next returns the first record at or after a position that End or Next gave, its position, and the one to go on from.
func (l *Log) Next(from Position) (r *Record, at, next Position) {
	for at = max(from, l.first); at < l.End(); at = at - at%logChunk + logChunk {
		if offset := int(at % logChunk); offset < min(len(l.chunks[(at-l.first)>>offsetBits].bytes), logChunk-1) {
			r = l.At(at)
			return r, at, at + Position(min(paddedSize(len(r.Bytes())), logChunk-1))
		}
	}
	return nil, from, from
}

// EarliestFrom returns a time before which no record expires that is at or after the one at a position.
func (l *Log) EarliestFrom(p Position) eventtime.Time {
	return l.chunks[(p-l.first)>>offsetBits].earliest
}

// Find appends the key's records whose times lie in a range, ends included, and that have not expired at w.
func (l *Log) Find(found []*Record, k Key, from, to, w eventtime.Time) []*Record {
	if l.count == 0 {
		return found
	}
	for next, filter := *l.bucket(k), filterOf(k); next&filter != 0; {
		r := l.At(next.position())
		if r == nil {
			break
		}
		if next = r.previous; from <= r.Time && r.Time <= to && r.Expiry > w && r.Key() == k.Text() {
			found = append(found, r)
		}
	}
	return found
}

// Warm loads what adding the keys or, for those whose bit in finds is set, finding them will need.
// It follows all of their chains a link at a time, so it waits for memory once for each round and not for each key.
func (l *Log) Warm(keys []Key, finds uint64) {
	if l.count == 0 {
		return
	}
	for i := range keys {
		prefetch(unsafe.Pointer(l.bucket(keys[i])))
	}
	var next [64]*link
	for rest := finds; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros64(rest)
		next[i] = l.bucket(keys[i])
	}
	for round := 0; round < 3 && finds != 0; round++ {
		for rest := finds; rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros64(rest)
			if to := *next[i]; to&filterOf(keys[i]) == 0 || to.position() < l.first {
				finds &^= 1 << i
			} else {
				r := unsafe.Pointer(l.At(to.position())) // as a *Record, a check for nil would wait for it
				next[i] = (*link)(unsafe.Add(r, unsafe.Offsetof(Record{}.previous)))
				prefetch(r)
			}
		}
	}
}

// Sweep frees the oldest chunks, as far as all of their records have expired at w.
func (l *Log) Sweep(w eventtime.Time) {
	for len(l.chunks) > 0 && l.chunks[0].latest <= w {
		l.dropChunk()
	}
}

func (l *Log) dropChunk() {
	c := l.chunks[0]
	if cap(c.bytes) == logChunk && !l.sheds {
		l.spares = append(l.spares, c.bytes[:0])
	}
	l.chunks[0], l.chunks, l.first, l.count = chunk{}, l.chunks[1:], l.first+logChunk, l.count-c.count
}

// IsUnfit reports whether the log has far too few or too many buckets for its records, or is running out of positions.
// That is also how it shows when one long-lived record keeps many expired ones from being swept.
func (l *Log) IsUnfit() bool {
	return l.count > len(l.buckets) || len(l.buckets) > leastBuckets && l.count < len(l.buckets)/32 || l.first > lastPosition
}

// Compact copies the records that have not expired at w, and fits the buckets to them.
// All positions change; it returns the new one of a position that End gave.
func (l *Log) Compact(w eventtime.Time, p Position) Position {
	live := 0
	for r, _, next := l.Next(0); r != nil; r, _, next = l.Next(next) {
		if r.Expiry > w {
			live++
		}
	}
	size := max(2<<bits.Len(uint(live)), leastBuckets)
	fresh := Log{buckets: makeHuge[link](size, size), first: logChunk, sheds: l.sheds}
	moved := fresh.first
	for r, at, next := l.Next(0); r != nil; r, at, next = l.Next(next) {
		if r.Expiry > w {
			fresh.Add(KeyOf(r.Key()), r.Time, r.Expiry, r.Body()).bodySize = r.bodySize
		}
		if at < p {
			moved = fresh.End()
		}
		if at >= l.first+logChunk {
			l.dropChunk()
			if size >= len(l.buckets) { // else the memory is to be given back
				fresh.spares, l.spares = append(fresh.spares, l.spares...), nil
			}
		}
	}
	*l = fresh
	return moved
}
