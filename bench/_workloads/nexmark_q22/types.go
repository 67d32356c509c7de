package main

import (
	"strings"

	_ "github.com/streamgen/streamgen/bench/internal/nexmark"
)

type Row struct {
	Auction int64  `json:"auction"`
	Bidder  int64  `json:"bidder"`
	Price   int64  `json:"price"`
	Channel string `json:"channel"`
	Dir1    string `json:"dir1"`
	Dir2    string `json:"dir2"`
	Dir3    string `json:"dir3"`
}

// segment is the text after that many slashes, up to the next.
func segment(url string, slashes int) string {
	for range slashes {
		_, url, _ = strings.Cut(url, "/")
	}
	text, _, _ := strings.Cut(url, "/")
	return text
}
