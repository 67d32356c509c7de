package main

import (
	"testing"

	"github.com/streamgen/streamgen/examples/internal/exampletest"
)

func TestMain(m *testing.M) { exampletest.Main(m, main) }

func TestSampleOrders(t *testing.T) {
	const minute, start = 60_000, 1767225600000
	want := []CategoryStats{
		{"games", start + minute, 60},
		{"books", start + minute, 49.75},
		{"games", start + 2*minute, 30},
		{"garden", start + 2*minute, 42},
		{"books", start + 3*minute, 18},
	}
	exampletest.Want(t, want, "--in", "orders=orders.jsonl", "--out", "db=-")
	want[0].Amount += 5 // the late order
	exampletest.Want(t, want, "--in", "orders=orders.jsonl", "--out", "db=-", "--batch")
}
