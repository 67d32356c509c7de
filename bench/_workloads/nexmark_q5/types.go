package main

import _ "github.com/streamgen/streamgen/bench/internal/nexmark"

type Peak struct{ WindowEnd, Bids int64 }

type Row struct {
	WindowEnd int64 `json:"windowEnd"`
	Auction   int64 `json:"auction"`
	Bids      int64 `json:"bids"`
}
