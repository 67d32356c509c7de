// Package sketch holds the accumulators that estimate. They follow the rules of package agg,
// and lie apart from it so that only the jobs that use them link their libraries.
package sketch

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/axiomhq/hyperloglog"
	"github.com/zeebo/xxh3"

	"github.com/streamgen/streamgen/runtime/agg"
	"github.com/streamgen/streamgen/runtime/codec/binwire"
)

// Distinct estimates the number of different values, with a standard error of 0.8%.
// It counts their hashes exactly for as long as those take less room than a HyperLogLog.
type Distinct struct {
	hashes agg.Distinct
	dense  *dense
}

const (
	exactHashes = 600
	precision   = 14
	registers   = 1 << precision
)

// dense is a HyperLogLog with an estimate that follows what is added. The library's own visits every register,
// which is too slow to do after each event.
type dense struct {
	hyperloglog.Sketch
	estimate float64 // zero if it is not known
	ranks    []byte  // a copy of the registers, while the estimate is followed
	chance   float64 // that a new value raises one of them
}

func newDense() *dense { return &dense{Sketch: *hyperloglog.NewNoSparse()} }

func (a *Distinct) Add(key string) { a.add(xxh3.HashString(key)) }

func (a *Distinct) add(hash uint64) {
	if d := a.dense; d != nil {
		if d.estimate > 0 {
			d.follow(hash)
		}
		d.InsertHash(hash)
		return
	}
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], hash)
	if a.hashes.Add(unsafe.String(&bytes[0], len(bytes))); a.hashes.Result() > exactHashes {
		a.condense()
	}
}

func (a *Distinct) addAll(hashes *agg.Distinct) {
	for hash := range hashes.Values {
		a.add(binary.LittleEndian.Uint64([]byte(hash)))
	}
}

func (a *Distinct) condense() {
	a.dense = newDense()
	a.addAll(&a.hashes)
	a.hashes = agg.Distinct{}
}

// follow moves the estimate for a hash that is about to be inserted. One that raises a register stands for
// all the new values that it took to do so: one over the chance of it, on average.
func (d *dense) follow(hash uint64) {
	if d.ranks == nil {
		encoded, _ := d.MarshalBinary() // only a zero Sketch fails. A dense one ends with its registers.
		d.ranks, d.chance = encoded[len(encoded)-registers:], 0
		for _, rank := range d.ranks {
			d.chance += chanceAbove(rank)
		}
	}
	old, rank := &d.ranks[hash>>(64-precision)], byte(bits.LeadingZeros64(hash<<precision|1<<(precision-1))+1)
	if rank > *old {
		d.estimate += 1 / d.chance
		d.chance += chanceAbove(rank) - chanceAbove(*old)
		*old = rank
	}
}

// chanceAbove is the chance that a hash falls on one register and exceeds its rank.
func chanceAbove(rank byte) float64 { return 1.0 / registers / float64(uint64(1)<<rank) }

func (a *Distinct) Merge(o *Distinct) {
	if a.dense == nil && o.dense != nil {
		a.condense()
	}
	if a.dense != nil {
		a.dense.estimate, a.dense.ranks = 0, nil
	}
	switch {
	case o.dense != nil:
		_ = a.dense.Merge(&o.dense.Sketch) // only different precisions fail
	case a.dense == nil && a.hashes.Result() == 0:
		a.hashes.Merge(&o.hashes)
	default:
		a.addAll(&o.hashes)
	}
}

func (a *Distinct) Result() int64 {
	if a.dense == nil {
		return a.hashes.Result()
	}
	if a.dense.estimate == 0 {
		a.dense.estimate = max(float64(a.dense.Estimate()), exactHashes+1)
	}
	return int64(math.Round(a.dense.estimate))
}

func (a *Distinct) Code(c *binwire.Coder) {
	a.hashes.Code(c)
	binwire.Pointer(c, &a.dense, func(c *binwire.Coder, d *dense) {
		binwire.Binary(c, &d.Sketch)
		binwire.Float(c, &d.estimate)
	})
}
