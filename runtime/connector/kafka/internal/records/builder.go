package records

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/pierrec/lz4/v4"
)

const (
	codecLZ4 = 3
	// lz4Header opens a frame of independent blocks of up to lz4BlockBytes, with no checksums but its own.
	lz4Header     = "\x04\x22\x4d\x18\x60\x40\x82"
	lz4BlockBytes = 64 << 10

	// MaxOverhead is the most that a record takes beyond its key, value and headers.
	MaxOverhead = 4*binary.MaxVarintLen32 + binary.MaxVarintLen64 + 2
)

// A Producer is who a batch is from.
type Producer struct {
	ID            int64
	Epoch         int16
	Transactional bool
}

// A Builder makes batches, one after another.
type Builder struct {
	body       []byte
	count      int
	firstTime  int64
	maxTime    int64
	compressor lz4.Compressor
}

// Add puts a record in the batch. A nil key or value is null, the headers are nil or as Kafka lays them out,
// and the timestamp is in Unix milliseconds.
func (b *Builder) Add(key, value, headers []byte, timestamp int64) {
	if b.count == 0 {
		b.firstTime, b.maxTime = timestamp, timestamp
	}
	if headers == nil {
		headers = noHeaders
	}
	delta := timestamp - b.firstTime
	size := 1 + varintBytes(delta) + varintBytes(b.count) + varintBytes(len(key)) + len(key) + varintBytes(len(value)) + len(value) + len(headers)
	body := append(binary.AppendVarint(b.body, int64(size)), 0) // no attributes
	body = binary.AppendVarint(binary.AppendVarint(body, delta), int64(b.count))
	b.body = append(appendField(appendField(body, key), value), headers...)
	b.count, b.maxTime = b.count+1, max(b.maxTime, timestamp)
}

var noHeaders = []byte{0}

func varintBytes[N int | int64](n N) int { return (bits.Len64(uint64(max(n, ^n))<<1|1) + 6) / 7 }

func appendField(dst, field []byte) []byte {
	if field == nil {
		return binary.AppendVarint(dst, -1)
	}
	return append(binary.AppendVarint(dst, int64(len(field))), field...)
}

// AppendBatch appends the records added since the last call, compressed.
func (b *Builder) AppendBatch(dst []byte, from Producer, sequence int32) []byte {
	start := len(dst)
	dst = b.appendCompressed(append(dst, make([]byte, headerBytes)...))
	out, order := dst[start:], binary.BigEndian
	order.PutUint32(out[atLength:], uint32(len(out)-atLeaderEpoch))
	order.PutUint32(out[atLeaderEpoch:], 1<<32-1) // the leader fills it in
	out[atMagic], out[atAttributes+1] = magic, codecLZ4
	if from.Transactional {
		out[atAttributes+1] |= transactional
	}
	order.PutUint32(out[atLastOffsetDelta:], uint32(b.count-1))
	order.PutUint64(out[atBaseTimestamp:], uint64(b.firstTime))
	order.PutUint64(out[atMaxTimestamp:], uint64(b.maxTime))
	order.PutUint64(out[atProducerID:], uint64(from.ID))
	order.PutUint16(out[atProducerEpoch:], uint16(from.Epoch))
	order.PutUint32(out[atSequence:], uint32(sequence))
	order.PutUint32(out[atCount:], uint32(b.count))
	order.PutUint32(out[atChecksum:], crc32.Checksum(out[atAttributes:], castagnoli))
	b.body, b.count = b.body[:0], 0
	return dst
}

func (b *Builder) appendCompressed(dst []byte) []byte {
	dst = append(dst, lz4Header...)
	for block := range slices.Chunk(b.body, lz4BlockBytes) {
		bound := lz4.CompressBlockBound(len(block))
		dst = slices.Grow(dst, 4+bound)
		if n, err := b.compressor.CompressBlock(block, dst[len(dst)+4:len(dst)+4+bound]); err == nil && 0 < n && n < len(block) {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(n))[:len(dst)+4+n]
		} else {
			dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(block))|lz4Stored), block...)
		}
	}
	return binary.LittleEndian.AppendUint32(dst, 0)
}
