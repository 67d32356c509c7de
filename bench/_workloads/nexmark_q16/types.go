package main

import "github.com/streamgen/streamgen/bench/internal/nexmark"

type Row struct {
	nexmark.BidCounts
	nexmark.DistinctCounts
	Channel string `json:"channel"`
	Minute  string `json:"minute"`
}
