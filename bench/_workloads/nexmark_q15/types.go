package main

import "github.com/streamgen/streamgen/bench/internal/nexmark"

type Row struct {
	nexmark.BidCounts
	nexmark.DistinctCounts
}
