package main

import (
	_ "github.com/streamgen/streamgen/bench/internal/nexmark"
	"github.com/streamgen/streamgen/runtime/stream"
)

type Sale struct{ Auction, Seller, Price int64 }

type Row struct {
	Seller  int64   `json:"seller"`
	Auction int64   `json:"auction"`
	Average float64 `json:"average"`
}

// LastTen holds a seller's newest prices in a ring.
type LastTen struct {
	Prices     [10]int64
	Sales, Sum int64
}

func (l *LastTen) OnEvent(c *stream.Context[Row], s *Sale) {
	oldest := &l.Prices[l.Sales%10]
	l.Sum += s.Price - *oldest
	*oldest = s.Price
	l.Sales++
	c.Emit(Row{Seller: s.Seller, Auction: s.Auction, Average: float64(l.Sum) / float64(min(l.Sales, 10))})
}
