package main

import "github.com/streamgen/streamgen/bench/internal/nexmark"

type Row struct {
	nexmark.Auction
	Bidder   int64  `json:"bidder"`
	Price    int64  `json:"price"`
	Channel  string `json:"channel"`
	URL      string `json:"url"`
	BidTime  int64  `json:"bidTime"`
	BidExtra string `json:"bidExtra"`
}
