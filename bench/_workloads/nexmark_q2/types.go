package main

import _ "github.com/streamgen/streamgen/bench/internal/nexmark"

type Row struct {
	Auction int64 `json:"auction"`
	Price   int64 `json:"price"`
}
