package eventtime

import "math"

// A Stamp is a row's place in the reading order: that of a single reader that always takes its next
// event from the partition with the lowest watermark. Since W never falls within a partition,
// sorting by stamp gives exactly that order, whichever worker read what.
//
// A stamp also serves as a mark, which promises that no row below it will follow.
type Stamp struct {
	W      Time   // the watermark that the row meets
	Seq    int64  // an event's offset, or the hash of a timer's key
	Origin uint32 // a partition or, ranked after all partitions, a step
	Index  uint32 // tells apart the rows made from one event
}

// Start is the mark below every row.
func Start() Stamp { return Mark(Min) }

// End is the mark that says that nothing more will come.
func End() Stamp { return Stamp{W: Max} }

// Mark returns the lowest stamp that has the watermark w.
func Mark(w Time) Stamp {
	if w == Max {
		return End()
	}
	return Stamp{W: w, Seq: math.MinInt64}
}

// Before reports whether s comes earlier than o in the reading order.
func (s Stamp) Before(o Stamp) bool {
	switch {
	case s.W != o.W:
		return s.W < o.W
	case s.Origin != o.Origin:
		return s.Origin < o.Origin
	case s.Seq != o.Seq:
		return s.Seq < o.Seq
	}
	return s.Index < o.Index
}

// Earlier returns the lower of two stamps.
func Earlier(a, b Stamp) Stamp {
	if b.Before(a) {
		return b
	}
	return a
}

// PartitionOrigin ranks a partition by its source's place in the spec, then by its own rank.
func PartitionOrigin(source, rank int) uint32 { return uint32(source)<<24 | uint32(rank) }

// MaxSources is the number of sources that origins can tell apart.
const MaxSources = 255

// StepOrigin ranks a step's timers after all partitions, and after the steps upstream of it.
func StepOrigin(step int) uint32 { return PartitionOrigin(MaxSources, step) }

// A Row is the time attribute and stamp of the row that a worker is handling.
type Row struct {
	Time  Time
	Stamp Stamp
}

// SubIndex returns the Index from which to count the rows that are made from a row with the given one.
func SubIndex(parent uint32) uint32 { return parent << 16 }
