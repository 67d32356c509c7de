package main

import _ "github.com/streamgen/streamgen/bench/internal/nexmark"

type Row struct {
	Auction  int64  `json:"auction"`
	Bidder   int64  `json:"bidder"`
	Price    int64  `json:"price" stream:"decimal=3"`
	DateTime int64  `json:"dateTime"`
	Extra    string `json:"extra"`
}
