// Package stored is a job with every kind of state, whose checkpoints in each format are kept in testdata.
package stored

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/streamgen/streamgen/runtime/stream"
)

//go:generate go tool streamgen generate

// Event is the input.
type Event struct {
	ID     int64   `json:"id"`
	Key    string  `json:"key"`
	User   string  `json:"user"`
	N      int     `json:"n"`
	Amount float64 `json:"amount"`
	Extra  *int    `json:"extra"`
	T      int64   `json:"t" stream:"unit=ms"`
}

// Price is a row of the table.
type Price struct {
	Key   string `json:"key"`
	Cents int64  `json:"cents"`
}

// Stats holds every aggregate.
type Stats struct {
	Key      string
	End      int64
	Counts   [3]int64
	Sums     [2]int64
	Floats   [3]float64
	Ends     [2]float64
	Picks    [4]string
	Distinct [3]int64
	Median   float64
	Users    string
}

// Sum is the row of the other aggregations.
type Sum struct {
	Key        string
	Start, End int64
	N          int
}

// Pair is the row of joins, processes and the lookup.
type Pair struct{ Left, Right *int64 }

// Roll lists names.
type Roll struct{ names []string }

func (r *Roll) Add(name string)  { r.names = append(r.names, name) }
func (r *Roll) Merge(other Roll) { r.names = append(r.names, other.names...) }
func (r *Roll) Result() string   { return strings.Join(slices.Sorted(slices.Values(r.names)), ",") }

// Tracker reports the events of its key 7 seconds after each.
type Tracker struct {
	IDs  []int64
	Seen map[string]int64
}

func (s *Tracker) OnEvent(c *stream.Context[Pair], e *Event) {
	if s.IDs = append(s.IDs, e.ID); s.Seen == nil {
		s.Seen = map[string]int64{}
	}
	s.Seen[e.User]++
	c.SetTimer(c.Time().Add(7 * time.Second))
}

func (s *Tracker) OnTimer(c *stream.Context[Pair], _ time.Time) {
	if len(s.IDs) > 0 {
		c.Emit(Pair{new(s.IDs[0]), new(int64(len(s.Seen)))})
		s.IDs = s.IDs[1:]
	}
}

// unanswered is the ID from which calls hang, if it is not 0.
var unanswered atomic.Int64

// Double is the lookup.
func Double(ctx context.Context, e *Event) (int64, error) {
	if from := unanswered.Load(); from > 0 && e.ID >= from {
		<-ctx.Done()
	}
	return 2 * e.ID, ctx.Err()
}
