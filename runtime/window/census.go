package window

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/agg"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// A census counts the different values of each key in one window after another, without merging sets.
//
// It credits each value to the newest pane that has it, so when a pane leaves the window, the count falls by
// that pane's credit. A piece may enter twice and in any order. All of it is derived from the pieces, so none is stored.
type census[A any] struct {
	set func(*A) *agg.Distinct

	numbers state.Table[uint32] // of the keys, from 1
	counts  []uint32            // by key number, less one
	holders state.Table[uint32] // a key's number and a value: the index of the credit that it counts in, plus one
	credits []credit
	entered []entry // those still in the window, by pane
	live    int     // the holders and credits that are still in the window

	waiting []waiting // values are looked up in runs
	text    []byte    // of those that wait
}

// A credit is the number of one key's values that no newer pane has.
type credit struct {
	pane   eventtime.Time
	key, n uint32
}

// An entry is the range of credits that one piece brought.
type entry struct {
	pane     eventtime.Time
	from, to int
}

type waiting struct {
	end    int // in text
	credit uint32
}

const censusRun = 32

// isWasteful reports whether much of what it holds has left the window. Only reset frees that.
func (c *census[A]) isWasteful() bool { return 2*(c.holders.Len()+len(c.credits)) > 3*c.live }

func (c *census[A]) reset() {
	c.numbers.Reset()
	c.holders.Reset()
	c.counts, c.credits, c.entered, c.live = c.counts[:0], c.credits[:0], c.entered[:0], 0
}

// enter counts the values of a piece.
func (c *census[A]) enter(p *piece[A]) {
	from := len(c.credits)
	c.live += p.table.Len()
	for i := range p.table.Len() {
		key, acc := p.table.Entry(i)
		number := c.numbers.At(key)
		if *number == 0 {
			c.counts = append(c.counts, 0)
			*number = uint32(len(c.counts))
		}
		c.credits = append(c.credits, credit{pane: p.pane.Start, key: *number - 1})
		for value := range c.set(acc).Values {
			c.text = append(binary.AppendUvarint(c.text, uint64(*number)), value...)
			if c.waiting = append(c.waiting, waiting{len(c.text), uint32(len(c.credits))}); len(c.waiting) == censusRun {
				c.settle()
			}
		}
	}
	c.settle()
	at := len(c.entered)
	for at > 0 && c.entered[at-1].pane > p.pane.Start {
		at--
	}
	c.entered = slices.Insert(c.entered, at, entry{p.pane.Start, from, len(c.credits)})
}

// settle credits the values that wait.
func (c *census[A]) settle() {
	var keys [censusRun]state.Key
	start := 0
	for i, w := range c.waiting {
		keys[i], start = state.KeyOf(unsafe.String(&c.text[start], w.end-start)), w.end
	}
	c.holders.Warm(keys[:len(c.waiting)])
	for i, w := range c.waiting {
		holder, claim := c.holders.At(keys[i]), &c.credits[w.credit-1]
		switch {
		case *holder == 0 || c.credits[*holder-1].n == 0: // it is new, or its pane has left
			c.counts[claim.key]++
			c.live++
		case c.credits[*holder-1].pane < claim.pane:
			c.credits[*holder-1].n--
		default:
			continue
		}
		*holder, claim.n = w.credit, claim.n+1
	}
	c.waiting, c.text = c.waiting[:0], c.text[:0]
}

// leave stops counting the panes before start.
func (c *census[A]) leave(start eventtime.Time) {
	for ; len(c.entered) > 0 && c.entered[0].pane < start; c.entered = c.entered[1:] {
		for i := c.entered[0].from; i < c.entered[0].to; i++ {
			gone := &c.credits[i]
			c.live -= 1 + int(gone.n)
			c.counts[gone.key], gone.n = c.counts[gone.key]-gone.n, 0
		}
	}
}

// fill puts the counts into a window's accumulators.
func (c *census[A]) fill(sums *state.Table[A]) {
	for i := range sums.Len() {
		key, acc := sums.Entry(i)
		*c.set(acc) = agg.Counted(c.counts[*c.numbers.Find(key)-1])
	}
}
