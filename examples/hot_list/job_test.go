package main

import (
	"testing"
	"time"

	"github.com/streamgen/streamgen/examples/internal/exampletest"
)

func TestMain(m *testing.M) { exampletest.Main(m, main) }

func TestSample(t *testing.T) {
	at := func(hour, minute int) time.Time { return time.Date(2026, 1, 1, hour, minute, 0, 0, time.UTC) }
	exampletest.Want(t, []Hot{
		{at(9, 30), "north", 1, "lamp", 2},
		{at(9, 30), "north", 2, "kettle", 1},
		{at(9, 30), "south", 1, "kettle", 1},
		{at(10, 0), "north", 1, "tent", 3},
		{at(10, 0), "north", 2, "lamp", 2},
		{at(10, 0), "south", 1, "kettle", 1},
		{at(10, 30), "north", 1, "tent", 2},
	})
}
