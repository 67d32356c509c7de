// Package records is the codec for Kafka's record batches (message format 2).
package records

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

// Where a batch's header keeps its fields.
const (
	atLength          = 8
	atLeaderEpoch     = 12 // the length counts from here
	atMagic           = 16
	atChecksum        = 17
	atAttributes      = 21 // the checksum covers from here
	atLastOffsetDelta = 23
	atBaseTimestamp   = 27
	atMaxTimestamp    = 35
	atProducerID      = 43
	atProducerEpoch   = 51
	atSequence        = 53
	atCount           = 57
	headerBytes       = 61
)

// The bits of a batch's attributes.
const (
	codecBits     = 7
	logAppendTime = 1 << 3
	transactional = 1 << 4
	control       = 1 << 5
)

const magic = 2

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)

	errMalformed = errors.New("the record batch is malformed")
	errChecksum  = errors.New("the record batch fails its checksum, so it was damaged on the broker's disk or on the way")
)

// A batch is the bytes of one whole record batch.
type batch []byte

func (b batch) int32(at int) int32 { return int32(binary.BigEndian.Uint32(b[at:])) }
func (b batch) int64(at int) int64 { return int64(binary.BigEndian.Uint64(b[at:])) }

func (b batch) attributes() byte  { return b[atAttributes+1] }
func (b batch) baseOffset() int64 { return b.int64(0) }
func (b batch) nextOffset() int64 { return b.baseOffset() + int64(b.int32(atLastOffsetDelta)) + 1 }

func (b batch) intact() bool {
	return crc32.Checksum(b[atAttributes:], castagnoli) == uint32(b.int32(atChecksum))
}

// firstBatch returns the batch that data starts with, or nil if it is cut short.
func firstBatch(data []byte) (batch, error) {
	if len(data) <= atMagic {
		return nil, nil
	}
	size := batch(data).size()
	switch version := data[atMagic]; {
	case version < magic:
		return nil, fmt.Errorf("the records are in message format %d, from before Kafka 0.11, and only format 2 is supported; copy them to a new topic", version)
	case version > magic || size < headerBytes:
		return nil, errMalformed
	case size > len(data):
		return nil, nil
	}
	return data[:size], nil
}

// size is that of the whole batch, of which b may be the start.
func (b batch) size() int { return atLeaderEpoch + int(b.int32(atLength)) }

// A Span describes the whole batches that a fetch starts with.
type Span struct {
	Bytes        int
	LargestBatch int // if there is no whole one, the size of the one that was cut
	NextOffset   int64
	LeaderEpoch  int32 // of the last batch
	ReachedEnd   bool  // a batch at or past the end follows
}

// Scan measures the whole batches in data that start before the offset end, reading only their headers.
// It stops before a header that it cannot read, which is an error only if it comes first.
func Scan(data []byte, end int64) (Span, error) {
	var span Span
	for {
		b, err := firstBatch(data[span.Bytes:])
		if err != nil && span.Bytes == 0 {
			return span, err
		}
		if b == nil {
			if span.Bytes == 0 && len(data) > atMagic {
				span.LargestBatch = batch(data).size()
			}
			return span, nil
		}
		if b.baseOffset() >= end {
			span.ReachedEnd = true
			return span, nil
		}
		span.Bytes += len(b)
		span.LargestBatch = max(span.LargestBatch, len(b))
		span.NextOffset = b.nextOffset()
		span.LeaderEpoch = b.int32(atLeaderEpoch)
	}
}
