package sketch

import (
	"math"

	"github.com/DataDog/sketches-go/ddsketch"
	"github.com/DataDog/sketches-go/ddsketch/mapping"
	"github.com/DataDog/sketches-go/ddsketch/store"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
)

// Quantile finds the value at any place in the sorted order of its values, to within 1%. It skips NaN.
// The first few it keeps as they are, which costs no allocation.
type Quantile struct {
	n    int64
	few  [6]float64 // sorted
	bins *bins      // all values, once they do not fit in few
}

type bins struct {
	*ddsketch.DDSketch
	least, greatest float64
}

// scale maps values to bins. Stored sketches depend on it. Only an accuracy outside (0, 1) is an error.
var scale, _ = mapping.NewLogarithmicMapping(0.01)

func newBins() *bins {
	return &bins{ddsketch.NewDDSketchFromStoreProvider(scale, store.BufferedPaginatedStoreConstructor), math.Inf(1), math.Inf(-1)}
}

func (b *bins) add(x float64) {
	b.least, b.greatest = min(b.least, x), max(b.greatest, x)
	if limit := scale.MaxIndexableValue(); math.Abs(x) > limit {
		x = math.Copysign(limit, x)
	}
	_ = b.Add(x) // only NaN and values past the limit fail
}

func (a *Quantile) Add(x float64) {
	if math.IsNaN(x) {
		return
	}
	if a.n++; a.n > int64(len(a.few)) {
		a.spill(len(a.few)).add(x)
		return
	}
	i := a.n - 1
	for ; i > 0 && a.few[i-1] > x; i-- {
		a.few[i] = a.few[i-1]
	}
	a.few[i] = x
}

// spill returns the bins. If there are none yet, it makes them from the first n of few.
func (a *Quantile) spill(n int) *bins {
	if a.bins == nil {
		a.bins = newBins()
		for _, x := range a.few[:n] {
			a.bins.add(x)
		}
	}
	return a.bins
}

func (a *Quantile) Merge(o *Quantile) {
	if o.bins == nil {
		for _, x := range o.few[:o.n] {
			a.Add(x)
		}
		return
	}
	b := a.spill(int(a.n))
	_ = b.MergeWith(o.bins.DDSketch) // only different scales fail
	a.n, b.least, b.greatest = a.n+o.n, min(b.least, o.bins.least), max(b.greatest, o.bins.greatest)
}

func (a *Quantile) Seen() bool { return a.n > 0 }

// Result returns the value at index q × (n − 1), rounded down, for a q from 0 to 1.
func (a *Quantile) Result(q float64) float64 {
	const slack = 1 + 1e-15 // or 0.29 × 100 would be rounded down to 28
	last := float64(max(a.n-1, 0))
	rank, b := math.Floor(q*last*slack), a.bins
	switch {
	case b == nil:
		return a.few[int(rank)]
	case rank == 0:
		return b.least
	case rank >= last:
		return b.greatest
	}
	return min(max(b.at(rank), b.least), b.greatest)
}

// at takes a whole rank. The library's own search rounds a fraction up among negative values, and down among the others.
func (b *bins) at(rank float64) float64 {
	negative := b.GetNegativeValueStore()
	if rank -= negative.TotalCount(); rank < 0 {
		return -scale.Value(negative.KeyAtRank(-rank - 1))
	}
	if rank -= b.GetZeroCount(); rank < 0 {
		return 0
	}
	return scale.Value(b.GetPositiveValueStore().KeyAtRank(rank))
}

func (a *Quantile) Code(c *binwire.Coder) {
	if binwire.Int(c, &a.n); uint64(a.n) <= uint64(len(a.few)) {
		binwire.Array(c, a.few[:a.n], binwire.Float)
		return
	}
	var encoded []byte
	if c.Reading() {
		a.bins = newBins()
		binwire.Blob(c, &encoded)
		c.Fail(a.bins.DecodeAndMergeWith(encoded))
	} else {
		a.bins.Encode(&encoded, true)
		binwire.Blob(c, &encoded)
	}
	binwire.Float(c, &a.bins.least)
	binwire.Float(c, &a.bins.greatest)
}
