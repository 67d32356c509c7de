package main

import "github.com/streamgen/streamgen/bench/internal/nexmark"

type Offer struct {
	Auction *nexmark.Auction
	Bid     *nexmark.Bid
}

type Win struct {
	Lot nexmark.Auction
	Bid nexmark.Bid
}

type Row struct {
	nexmark.Auction
	Bidder   int64  `json:"bidder"`
	Price    int64  `json:"price"`
	BidTime  int64  `json:"bidTime"`
	BidExtra string `json:"bidExtra"`
}
