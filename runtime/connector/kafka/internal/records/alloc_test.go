// The race detector empties sync.Pools at random, and the zstd decoder relies on them.

//go:build !race

package records

import (
	"testing"

	"github.com/streamgen/streamgen/runtime/connector"
)

func TestReadDoesNotAllocate(t *testing.T) {
	dst := make([]connector.Record, connector.BatchRecords)
	for name, e := range encodings {
		var c Cursor
		data := dense(e, 10, 100)
		read := func() {
			if err := readAll(&c, dst, data); err != nil {
				t.Fatal(err)
			}
		}
		for range 10 {
			read()
		}
		if allocs := testing.AllocsPerRun(10, read); allocs != 0 {
			t.Errorf("%s: %v allocations for 1000 records", name, allocs)
		}
	}
}
