package kafka

import (
	"math/bits"
	"sync"
)

const (
	// budgetBytes is what a source's partitions hold between them, fetched but not yet polled.
	budgetBytes = 10 << 20
	// With many partitions it grows to give each enough for efficient fetches, up to a limit.
	leastShareBytes, maxBudgetBytes = 128 << 10, 32 << 20
	// spareBytes is what the partitions that are behind may fill, when their even share would leave it unused.
	spareBytes = 8 << 20
	// shardSpareBytes is that for one of a process's many shards, which reads only some of the partitions.
	shardSpareBytes = 1 << 20
	// maxShareBytes is enough prefetch for one partition.
	maxShareBytes = 2 << 20

	minFetchBytes = 4 << 10
	maxFetchBytes = 1 << 20

	minBufferBytes = 256
	// staleBytes is how much a pool may hold in sizes other than the one wanted.
	staleBytes = 8 << 20
)

// shares returns the memory that a partition may hold if it is at its end, and if it is behind.
func (s *source) shares() (even, behind int) {
	partitions, held, resting := 0, 0, 0
	for _, topic := range s.topics {
		partitions += len(topic.Partitions)
	}
	for _, r := range s.readers {
		held += r.held
		if r.atEnd || r.stopped() {
			resting++
		}
	}
	budget := min(max(budgetBytes, partitions*leastShareBytes), maxBudgetBytes)
	even = min(budget/max(partitions, 1), maxShareBytes)
	spare := spareBytes
	if s.env.Shard != nil {
		spare, partitions = shardSpareBytes, len(s.readers)
	}
	return even, min(max(even, (spare-held)/max(partitions-resting, 1)), maxShareBytes)
}

// fetchBytes is how much to ask for next, or 0 if the reader has no room for that within its share.
// It is at most half the share, so that one fetch is under way while another is read.
func (r *reader) fetchBytes(share int) int {
	size := min(max(1<<bits.Len(uint(share))/4, minFetchBytes), maxFetchBytes)
	size = max(size, 1<<sizeClass(r.largestBatch))
	if r.held > 0 && r.held+size > share {
		return 0
	}
	// The broker cuts the last batch at the limit, and that piece is sent again. But one batch needs room to vary.
	if size < 2*r.largestBatch {
		return size
	}
	return size - size%max(r.largestBatch, 1)
}

// A bufferPool reuses buffers, whose capacities are powers of two.
type bufferPool struct {
	mu    sync.Mutex
	free  [bits.UintSize][][]byte
	bytes int
}

func sizeClass(size int) int { return bits.Len(uint(max(size, minBufferBytes) - 1)) }

func (p *bufferPool) get(size int) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	class := sizeClass(size)
	last := len(p.free[class]) - 1
	if last < 0 {
		if p.bytes > staleBytes {
			clear(p.free[:])
			p.bytes = 0
		}
		return make([]byte, size, 1<<class)
	}
	b := p.free[class][last]
	p.free[class][last], p.free[class] = nil, p.free[class][:last]
	p.bytes -= cap(b)
	return b[:size]
}

func (p *bufferPool) put(b []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if cap(b) > 0 && p.bytes+cap(b) <= budgetBytes {
		class := sizeClass(cap(b))
		p.free[class] = append(p.free[class], b)
		p.bytes += cap(b)
	}
}
