package agg

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
)

func TestDistinctEqualsAMap(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		sets, models := make([]Distinct, 3), []map[string]bool{{}, {}, {}}
		values, longest := 1<<r.IntN(16), 1+r.IntN(1<<r.IntN(8))
		for range 12 {
			i, j := r.IntN(3), r.IntN(2)
			switch r.IntN(4) {
			case 0:
				j = (i + 1 + j) % 3
				sets[i].Merge(&sets[j])
				maps.Copy(models[i], models[j])
			case 1:
				sets[i] = binwire.Clone(sets[i], func(c *binwire.Coder, a *Distinct) { a.Code(c) })
			default:
				for range r.IntN(1 << r.IntN(15)) {
					n := r.IntN(values)
					value := strings.TrimPrefix(fmt.Sprint(n), "0") + strings.Repeat("\x00", n%longest)
					sets[i].Add(value)
					models[i][value] = true
				}
			}
		}
		for i := range sets {
			want, got := slices.Sorted(maps.Keys(models[i])), slices.Sorted(sets[i].Values)
			if !slices.Equal(want, got) || sets[i].Result() != int64(len(want)) {
				t.Fatalf("seed %d: got %d, want %d (-want +got):\n%s", seed, sets[i].Result(), len(want), cmp.Diff(want, got))
			}
		}
	}
}

func TestFewDistinctValuesAllocateNothing(t *testing.T) {
	var a, b Distinct
	if n := testing.AllocsPerRun(10, func() {
		a, b = Distinct{}, Distinct{}
		a.Add("sixteen-bytes-01")
		b.Add("sixteen-bytes-02")
		b.Add("sixteen-bytes-03")
		a.Merge(&b)
	}); n > 0 || a.Result() != 3 {
		t.Errorf("%v allocations for %d values", n, a.Result())
	}
}

// Each set gets three times as many values as it has different ones.
func BenchmarkDistinct(b *testing.B) {
	for _, size := range []int{3, 1000, 1 << 20} {
		for _, width := range []int{7, 12, 16, 36} {
			b.Run(fmt.Sprintf("values=%d/bytes=%d", size, width), func(b *testing.B) {
				var text []byte
				for range 3 * size {
					text = fmt.Appendf(text, "%0*d", width, rand.IntN(size))
				}
				var a Distinct
				for all, rest := string(text), ""; b.Loop(); rest = rest[width:] {
					if rest == "" {
						a, rest = Distinct{}, all
					}
					a.Add(rest[:width])
				}
			})
		}
	}
}
