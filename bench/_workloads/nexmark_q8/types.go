package main

import _ "github.com/streamgen/streamgen/bench/internal/nexmark"

type Seller struct{ Seller int64 }

type Row struct {
	ID          int64  `json:"id"`
	Name        string `json:"name"`
	WindowStart int64  `json:"windowStart"`
}
