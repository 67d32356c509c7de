package main

import "github.com/streamgen/streamgen/bench/internal/nexmark"

type Row struct {
	nexmark.BidCounts
	Auction int64   `json:"auction"`
	Lowest  int64   `json:"lowest"`
	Highest int64   `json:"highest"`
	Average float64 `json:"average"`
	Total   int64   `json:"total"`
}
