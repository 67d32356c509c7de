package main

import (
	"testing"

	"github.com/streamgen/streamgen/examples/internal/exampletest"
)

func TestMain(m *testing.M) { exampletest.Main(m, main) }

func TestSample(t *testing.T) {
	type printed struct {
		ID      string
		Dollars any
	}
	exampletest.Want(t, []printed{{"o1", 110.0}, {"o2", nil}, {"o3", 112.0}, {"o4", 25.0}})
}
