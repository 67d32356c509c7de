package main

import (
	"testing"
	"time"

	"github.com/streamgen/streamgen/examples/internal/exampletest"
)

func TestMain(m *testing.M) { exampletest.Main(m, main) }

func TestSample(t *testing.T) {
	at := func(minute int) time.Time { return time.Date(2026, 1, 1, 9, minute, 0, 0, time.UTC) }
	exampletest.Want(t, []Session{
		{"u1", at(0), 240, 2, "/", "/cart", true},
		{"u2", at(1), 1140, 3, "/search", "/help", false},
		{"u1", at(45), 0, 1, "/help", "/help", false},
	})
}
