package main

import (
	"testing"
	"time"

	"github.com/streamgen/streamgen/examples/internal/exampletest"
)

func TestMain(m *testing.M) { exampletest.Main(m, main) }

func TestSample(t *testing.T) {
	at := func(minute int) time.Time { return time.Date(2026, 1, 1, 0, minute, 0, 0, time.UTC) }
	exampletest.Want(t, []Audience{{at(0), 3, 5}, {at(10), 2, 3}, {at(20), 1, 1}})
}
