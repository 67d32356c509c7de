package main

import (
	"cmp"
	"slices"

	"github.com/streamgen/streamgen/bench/internal/nexmark"
	"github.com/streamgen/streamgen/runtime/stream"
)

type Row struct {
	nexmark.Bid
	Place int64 `json:"place"`
}

const places = 10

// TopTen holds an auction's best bids, the best first.
type TopTen struct{ Bids []nexmark.Bid }

func (t *TopTen) OnEvent(c *stream.Context[Row], e *nexmark.Event) {
	at, _ := slices.BinarySearchFunc(t.Bids, *e.Bid, func(a, b nexmark.Bid) int {
		return cmp.Or(cmp.Compare(b.Price, a.Price), cmp.Compare(a.DateTime, b.DateTime))
	})
	if at == places {
		return
	}
	t.Bids = slices.Insert(t.Bids[:min(len(t.Bids), places-1)], at, *e.Bid)
	for ; at < len(t.Bids); at++ {
		c.Emit(Row{Bid: t.Bids[at], Place: int64(at + 1)})
	}
}
