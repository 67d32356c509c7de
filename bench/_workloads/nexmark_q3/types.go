package main

import _ "github.com/streamgen/streamgen/bench/internal/nexmark"

type Seller struct {
	ID                int64
	Name, City, State string
}

type Lot struct{ Auction, Seller int64 }

type Row struct {
	Name    string `json:"name"`
	City    string `json:"city"`
	State   string `json:"state"`
	Auction int64  `json:"auction"`
}
