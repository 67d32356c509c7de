package main

import _ "github.com/streamgen/streamgen/bench/internal/nexmark"

type Row struct {
	Bidder      int64 `json:"bidder"`
	Bids        int64 `json:"bids"`
	WindowStart int64 `json:"windowStart"`
	WindowEnd   int64 `json:"windowEnd"`
}
