package nexmark

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// generate returns the events in the order of their numbers.
func generate(t *testing.T, seed, n int) []Event {
	t.Helper()
	const files = 3
	dir := t.TempDir()
	if err := Write(fmt.Appendf(nil, "{seed: %d, files: %d}", seed, files), int64(n), dir); err != nil {
		t.Fatal(err)
	}
	events := make([]Event, n)
	for file := range files {
		text, err := os.ReadFile(filepath.Join(dir, fmt.Sprintf("events-%d.jsonl", file)))
		if err != nil {
			t.Fatal(err)
		}
		number := file
		for line := range bytes.Lines(text) {
			if err := json.Unmarshal(line, &events[number]); err != nil {
				t.Fatal(err)
			}
			number += files
		}
	}
	return events
}

func TestTheSeedDecidesTheEvents(t *testing.T) {
	first := generate(t, 1, 100)
	if diff := cmp.Diff(first, generate(t, 1, 100)); diff != "" {
		t.Error(diff)
	}
	if cmp.Equal(first, generate(t, 2, 100)) {
		t.Error("another seed gave the same events")
	}
}

func TestEventsHaveTheSuitesShape(t *testing.T) {
	const n = 20_000
	var persons, auctions, bids, hotSellers, hotAuctions, hotBidders int64
	for number, e := range generate(t, 1, n) {
		if got := e.Time().Sub(start).Milliseconds(); got != int64(number) {
			t.Fatalf("event %d is at %d ms", number, got)
		}
		switch {
		case e.Person != nil:
			if e.Person.ID != firstID+persons {
				t.Fatalf("person %d has id %d", persons, e.Person.ID)
			}
			persons++
		case e.Auction != nil:
			// The jobs count on an auction lasting under 4 s.
			if length := e.Auction.Expires - e.Auction.DateTime; e.Auction.ID != firstID+auctions || length < 1 || length >= 4000 {
				t.Fatalf("auction %d has id %d and lasts %d ms", auctions, e.Auction.ID, length)
			}
			auctions++
			if e.Auction.Seller%hotRun == 0 {
				hotSellers++
			}
		default:
			bids++
			if e.Bid.Auction%hotRun == 0 {
				hotAuctions++
			}
			if e.Bid.Bidder%hotRun == 1 {
				hotBidders++
			}
		}
	}
	if diff := cmp.Diff([]int64{400, 1200, 18_400}, []int64{persons, auctions, bids}); diff != "" {
		t.Error(diff)
	}
	share := func(name string, part, whole int64, want float64) {
		if got := float64(part) / float64(whole); math.Abs(got-want) > 0.04 {
			t.Errorf("hot %s: a share of %.3f, want %.2f", name, got, want)
		}
	}
	share("sellers", hotSellers, auctions, 0.75)
	share("auctions", hotAuctions, bids, 0.5)
	share("bidders", hotBidders, bids, 0.75)
}
