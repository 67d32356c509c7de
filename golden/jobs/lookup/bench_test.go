package lookup

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

func BenchmarkLookup(b *testing.B) {
	taking := func(latency func() time.Duration) service {
		return func(context.Context, *Order) error { time.Sleep(latency()); return nil }
	}
	for _, c := range []struct {
		name, via string
		serve     service
	}{
		{"none", "nowhere", nil},
		{"cached", "cached", instant},
		{"instant", "lenient", instant},
		{"10ms", "", taking(func() time.Duration { return 10 * time.Millisecond })},
		{"exponential", "", taking(func() time.Duration { return time.Duration(rand.ExpFloat64() * float64(10*time.Millisecond)) })},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := sim.New(1)
			w.Whole = true
			for i := range b.N {
				w.Partition("orders", i%2).Add(line(Order{ID: int64(i), User: fmt.Sprint("u", i%1000), Via: c.via, T: 5}))
			}
			j := w.Connect(NewLookupJob())
			j.Options.Parallelism, j.Options.Bounded, j.Options.Clock = 2, true, nil
			j.Options.Out = []string{"cached=" + os.DevNull, "lenient=" + os.DevNull}
			b.ReportAllocs()
			b.ResetTimer()
			if err := j.Run(serving(b.Context(), c.serve)); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
		})
	}
}
