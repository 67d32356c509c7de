// Package backfill is a job with each kind of stream that a backfill makes again or leaves out.
package backfill

import (
	"context"
	"sync/atomic"
	"time"
)

//go:generate go tool streamgen generate

// Event is a value at a second.
type Event struct {
	K string `json:"k"`
	T int64  `json:"t" stream:"unit=s"`
	N int64  `json:"n"`
}

// Sum is the row of a key and window.
type Sum struct {
	K     string    `json:"k"`
	Start time.Time `json:"start"`
	End   int64     `json:"end"`
	N     int64     `json:"n"`
}

// Ranked is a Sum with its place.
type Ranked struct {
	Sum
	Rank int `json:"rank"`
}

// Double is a lookup that follows windows.
func Double(_ context.Context, s *Sum) (int64, error) { return 2 * s.N, nil }

var asks atomic.Int64

// Ask is a lookup that no database depends on.
func Ask(context.Context, *Event) (int64, error) { return asks.Add(1), nil }
