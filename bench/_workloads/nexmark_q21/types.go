package main

import (
	"strconv"
	"strings"

	"github.com/streamgen/streamgen/bench/internal/nexmark"
)

type Row struct {
	Auction   int64  `json:"auction"`
	Bidder    int64  `json:"bidder"`
	Price     int64  `json:"price"`
	Channel   string `json:"channel"`
	ChannelID string `json:"channelId"`
}

func channelID(b *nexmark.Bid) string {
	for id, name := range [...]string{"apple", "google", "facebook", "baidu"} {
		if strings.EqualFold(b.Channel, name) {
			return strconv.Itoa(id)
		}
	}
	_, rest, _ := strings.Cut(b.URL, "&channel_id=")
	id, _, _ := strings.Cut(rest, "&")
	return id
}
