package sketch

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
)

type accumulator[A any] interface {
	*A
	Merge(*A)
	Code(*binwire.Coder)
}

func reloaded[A any, P accumulator[A]](a A) A {
	return binwire.Clone(a, func(c *binwire.Coder, a *A) { P(a).Code(c) })
}

// merged merges the parts, every other one after saving and loading it, and checks that they stay as they were.
func merged[A any, P accumulator[A]](t *testing.T, parts []A) (sum A) {
	saved := make([]binwire.Coder, len(parts))
	for i := range parts {
		if i%2 == 1 {
			parts[i] = reloaded[A, P](parts[i])
		}
		P(&parts[i]).Code(&saved[i])
		P(&sum).Merge(&parts[i])
	}
	for i := range parts {
		var now binwire.Coder
		if P(&parts[i]).Code(&now); !bytes.Equal(now.Bytes, saved[i].Bytes) {
			t.Errorf("merging changed part %d", i)
		}
	}
	return sum
}

func TestDistinctDoesNotDependOnTheSplit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, n := range []int{0, 1, 7, exactHashes, exactHashes + 1, 1500, 40_000, 300_000} {
		var whole Distinct
		parts := make([]Distinct, 5)
		for i := range 2 * n {
			whole.Add(strconv.Itoa(i % n))
			parts[r.IntN(1+r.IntN(len(parts)))].Add(strconv.Itoa(i % n))
		}
		sum, allowed := merged(t, parts), 0.025*float64(n)
		if n <= exactHashes {
			allowed = 0
		}
		if sum.Result() != whole.Result() || math.Abs(float64(sum.Result())-float64(n)) > allowed {
			t.Errorf("%d values: got %d merged and %d whole", n, sum.Result(), whole.Result())
		}
	}
}

func TestDistinctFollowsEveryEvent(t *testing.T) {
	var steady, restarted Distinct
	for n, last := 1, int64(0); n <= 300_000; n++ {
		if n%7001 == 0 {
			restarted = reloaded(restarted)
		}
		for _, value := range []int{n, (n + 1) / 2} {
			steady.Add(strconv.Itoa(value))
			restarted.Add(strconv.Itoa(value))
			got := steady.Result()
			if got < last || got != restarted.Result() || math.Abs(float64(got)/float64(n)-1) > 0.025 {
				t.Fatalf("%d values: got %d after %d, and %d with restarts", n, got, last, restarted.Result())
			}
			last = got
		}
	}
}

func TestQuantileIsWithinOnePercent(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		parts, values := make([]Quantile, 1+r.IntN(5)), make([]float64, 1+r.IntN(1<<r.IntN(12)))
		for i := range values {
			values[i] = float64(r.IntN(4)-1) * math.Exp(5*r.NormFloat64())
			parts[r.IntN(len(parts))].Add(values[i])
			parts[0].Add(math.NaN())
		}
		slices.Sort(values)
		sum := reloaded(merged(t, parts))
		for percent := range 101 {
			want, got := values[percent*(len(values)-1)/100], sum.Result(float64(percent)/100)
			if !(math.Abs(got-want) <= 0.010001*math.Abs(want)) || percent%100 == 0 && got != want {
				t.Fatalf("seed %d: percentile %d of %d values is %v, want %v", seed, percent, len(values), got, want)
			}
		}
	}
}

func TestQuantileAtTheEdges(t *testing.T) {
	var a Quantile
	if a.Add(math.NaN()); a.Seen() || a.Result(0.5) != 0 {
		t.Errorf("got %v from no value", a.Result(0.5))
	}
	for range 50 {
		a.Add(7)
	}
	if a.Result(0.5) != 7 {
		t.Errorf("got %v from nothing but 7", a.Result(0.5))
	}
	a.Add(math.Inf(1))
	a.Add(-math.MaxFloat64)
	if a.Result(0) != -math.MaxFloat64 || math.Abs(a.Result(0.5)-7) > 0.07 || !math.IsInf(a.Result(1), 1) {
		t.Errorf("got %v, %v and %v", a.Result(0), a.Result(0.5), a.Result(1))
	}
}

func TestRunningSketchesAllocateNothing(t *testing.T) {
	var q Quantile
	var d Distinct
	keys := make([]string, 10_000)
	for i := range keys {
		keys[i] = strconv.Itoa(i)
	}
	if n := testing.AllocsPerRun(3, func() {
		for i, key := range keys {
			q.Add(float64(i%100 + 100))
			d.Add(key)
			q.Result(0.5)
			d.Result()
		}
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
