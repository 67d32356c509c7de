package main

import _ "github.com/streamgen/streamgen/bench/internal/nexmark"

type Sale struct{ Category, Price int64 }

type Row struct {
	Category int64   `json:"category"`
	Sales    int64   `json:"sales"`
	Average  float64 `json:"average"`
}
