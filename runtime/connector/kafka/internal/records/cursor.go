package records

import (
	"cmp"
	"slices"
	"sync"

	"github.com/streamgen/streamgen/runtime/connector"
)

const (
	// scratchFill is how much one Read decompresses before it opens no further batch.
	scratchFill = 32 << 10
	// scratchKept is the size of the largest scratch buffer that is worth reusing.
	scratchKept = 4 << 20
	// noTimestamp is how Kafka writes the timestamp of a record that has none.
	noTimestamp = -1
)

var scratchPool = sync.Pool{New: func() any { return new([]byte) }}

// Aborted names a transaction whose records must not be read.
type Aborted struct {
	ProducerID  int64
	FirstOffset int64
}

// A Cursor walks the committed records of fetched batches, in place.
type Cursor struct {
	Offset      int64 // of the next record; those below it are passed over
	LeaderEpoch int32 // of the batch that Offset last moved in

	data     []byte             // the batches not yet opened
	aborted  []Aborted          // the transactions not yet reached
	aborting map[int64]struct{} // the producers that are within one

	open    batch
	body    []byte // the open batch's unread records
	left    int    // and their number
	scratch *[]byte
}

// Load moves on to the next fetch. It reorders aborted.
func (c *Cursor) Load(data []byte, aborted []Aborted) {
	slices.SortFunc(aborted, func(a, b Aborted) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
	c.data, c.aborted, c.left = data, aborted, 0
	clear(c.aborting)
}

// Done reports whether all that was loaded has been read.
func (c *Cursor) Done() bool { return c.left == 0 && len(c.data) == 0 }

// Release gives up the memory that the records last read point to. The cursor must be Done.
func (c *Cursor) Release() {
	if c.scratch != nil && cap(*c.scratch) <= scratchKept {
		scratchPool.Put(c.scratch)
	}
	c.data, c.open, c.body, c.scratch = nil, nil, nil, nil
}

// Read fills the start of dst and returns the number of records, which stay valid until the next Read.
// After an error, Offset is where the damage begins.
func (c *Cursor) Read(dst []connector.Record) (int, error) {
	n := 0
	for n < len(dst) {
		if c.left > 0 {
			read, err := c.readOpen(dst[n:])
			if n += read; err != nil {
				return n, err
			}
			continue
		}
		b, err := firstBatch(c.data)
		if b == nil {
			c.data = nil
			return n, err
		}
		if c.scratch != nil {
			if n == 0 {
				*c.scratch = (*c.scratch)[:0]
			} else if b.attributes()&codecBits != 0 && len(*c.scratch) >= scratchFill {
				break
			}
		}
		if err := c.openBatch(b); err != nil {
			return n, err
		}
		c.data = c.data[len(b):]
	}
	return n, nil
}

// openBatch makes b the open batch, or passes it if it has nothing to read.
func (c *Cursor) openBatch(b batch) error {
	if !b.intact() {
		return errChecksum
	}
	count := int(b.int32(atCount))
	if count < 0 || b.nextOffset() <= b.baseOffset() {
		return errMalformed
	}
	if b.attributes()&(transactional|control) != 0 && c.hides(b) || count == 0 {
		c.pass(b)
		return nil
	}
	body := []byte(b[headerBytes:])
	if codec := b.attributes() & codecBits; codec != 0 {
		if c.scratch == nil {
			c.scratch = scratchPool.Get().(*[]byte)
			*c.scratch = (*c.scratch)[:0]
		}
		grown, err := decompress(codec, *c.scratch, body)
		if err != nil {
			return err
		}
		body, *c.scratch = grown[len(*c.scratch):], grown
	}
	c.open, c.body, c.left = b, body, count
	return nil
}

// hides follows the producers' transactions, and reports whether b is a marker or was aborted.
func (c *Cursor) hides(b batch) bool {
	for len(c.aborted) > 0 && c.aborted[0].FirstOffset < b.nextOffset() {
		if c.aborting == nil {
			c.aborting = map[int64]struct{}{}
		}
		c.aborting[c.aborted[0].ProducerID] = struct{}{}
		c.aborted = c.aborted[1:]
	}
	producer := b.int64(atProducerID)
	if b.attributes()&control != 0 {
		delete(c.aborting, producer)
		return true
	}
	_, aborted := c.aborting[producer]
	return aborted
}

// pass moves past b, whose last records compaction may have removed.
func (c *Cursor) pass(b batch) {
	if next := b.nextOffset(); next > c.Offset {
		c.Offset, c.LeaderEpoch = next, b.int32(atLeaderEpoch)
	}
}

// readOpen reads from the open batch until it ends or dst is full.
func (c *Cursor) readOpen(dst []connector.Record) (n int, err error) {
	b, body, left, next := c.open, c.body, c.left, c.Offset
	baseOffset, lastDelta := b.baseOffset(), uint64(b.int32(atLastOffsetDelta))
	baseTime, timeMask := b.int64(atBaseTimestamp), int64(-1)
	if b.attributes()&logAppendTime != 0 {
		baseTime, timeMask = b.int64(atMaxTimestamp), 0
	}
	for ; left > 0 && n < len(dst); left-- {
		rec := &dst[n]
		size := parseRecord(body, rec)
		if size == 0 || uint64(rec.Offset) > lastDelta {
			err = errMalformed
			break
		}
		body = body[size:]
		rec.Offset += baseOffset
		if rec.Timestamp = baseTime + rec.Timestamp&timeMask; rec.Timestamp == noTimestamp {
			rec.Timestamp = connector.NoTimestamp
		}
		if rec.Offset >= next {
			next = rec.Offset + 1
			n++
		}
	}
	c.body, c.left = body, left
	if n > 0 {
		c.Offset, c.LeaderEpoch = next, b.int32(atLeaderEpoch)
	}
	if left == 0 {
		if len(body) > 0 {
			return n, errMalformed
		}
		c.pass(b)
	}
	return n, err
}
