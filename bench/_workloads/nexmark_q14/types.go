package main

import _ "github.com/streamgen/streamgen/bench/internal/nexmark"

type Row struct {
	Auction   int64  `json:"auction"`
	Bidder    int64  `json:"bidder"`
	Price     int64  `json:"price" stream:"decimal=3"`
	TimeOfDay string `json:"timeOfDay"`
	DateTime  int64  `json:"dateTime"`
	Extra     string `json:"extra"`
	Letters   int64  `json:"letters"`
}

func timeOfDay(hour int) string {
	switch {
	case hour >= 8 && hour <= 18:
		return "dayTime"
	case hour == 7 || hour == 19:
		return "otherTime"
	default:
		return "nightTime"
	}
}
