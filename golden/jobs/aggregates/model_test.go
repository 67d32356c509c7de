package aggregates

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/golden/internal/rows"
	"github.com/streamgen/streamgen/golden/internal/sim"
)

var seeds = flag.Uint64("seeds", 25, "how many random runs to make")

// An arrival is a visit with the watermark that it meets. Times are milliseconds.
type arrival struct {
	Visit
	w int64
}

// fill gives the world random partitions with stragglers and gaps, and returns their visits in the reading order.
func fill(w *sim.World) (all []arrival) {
	r := w.Rand
	users := 1 + r.IntN(60)
	for number := range 1 + r.IntN(3) {
		now, watermark, disorder := int64(r.IntN(1000)-500), int64(math.MinInt64), 1+r.IntN(300)
		for range r.IntN(300) {
			if now += int64(r.IntN(8)); r.IntN(100) == 0 {
				now += int64(r.IntN(600))
			}
			user := r.IntN(users)
			v := Visit{Page: fmt.Sprint("p", r.IntN(1+r.IntN(6))), User: strings.Repeat("u<", user%4*4) + fmt.Sprint(user), Paid: r.IntN(3) == 0, T: now}
			if r.IntN(4) == 0 {
				v.T -= int64(r.IntN(disorder))
			}
			if r.IntN(4) > 0 {
				v.Millis = new(r.IntN(60) - 20) // so small that rounding undoes an error of 1%
			}
			w.Partition("visits", number).Add(strings.TrimSpace(string(line(v))))
			all, watermark = append(all, arrival{v, watermark}), max(watermark, v.T-20)
		}
	}
	slices.SortStableFunc(all, func(a, b arrival) int { return cmp.Compare(a.w, b.w) })
	return all
}

func line(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return append(text, '\n')
}

func floorTo(t, step int64) int64 { return t - (t%step+step)%step }

// windows returns the final row of each page and window. ends lists the windows that hold a time.
func windows(all []arrival, lateness int64, ends func(t int64) []int64) (lines []byte) {
	type group struct {
		page string
		end  int64
	}
	groups := map[group][]Visit{}
	for _, a := range all {
		for _, end := range ends(a.T) {
			if a.w < end+lateness {
				groups[group{a.Page, end}] = append(groups[group{a.Page, end}], a.Visit)
			}
		}
	}
	for g, visits := range groups {
		lines = append(lines, line(sum(visits, g.end))...)
	}
	return lines
}

func sliding(size, every int64) func(int64) []int64 {
	return func(t int64) (ends []int64) {
		for start := floorTo(t, every); start+size > t; start -= every {
			ends = append(ends, start+size)
		}
		return ends
	}
}

func cumulative(t int64) (ends []int64) {
	for end := floorTo(t, 300) + 300; end > t; end -= 50 {
		ends = append(ends, end)
	}
	return ends
}

func running(all []arrival) (lines []byte) {
	pages := map[string][]Visit{}
	for _, a := range all {
		pages[a.Page] = append(pages[a.Page], a.Visit)
	}
	for _, visits := range pages {
		lines = append(lines, line(sum(visits, visits[len(visits)-1].T+1))...)
	}
	return lines
}

func sum(visits []Visit, end int64) Row {
	row := Row{Page: visits[0].Page, End: end, Visits: int64(len(visits))}
	var users, payers []string
	var millis, paid []int
	for _, v := range visits {
		if users = append(users, v.User); v.Paid {
			payers = append(payers, v.User)
		}
		if v.Millis != nil {
			if millis = append(millis, *v.Millis); v.Paid {
				paid = append(paid, *v.Millis)
			}
		}
	}
	slices.SortFunc(users, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	users = slices.Compact(users)
	row.Longest, row.Users, row.About = users[len(users)-1], int64(len(users)), int64(len(users))
	if slices.Sort(payers); payers != nil {
		row.Payers = new(strings.Join(payers, ","))
	}
	if slices.Sort(millis); millis != nil {
		last := len(millis) - 1
		row.Median, row.P90, row.Spread = new(float64(millis[last/2])), float64(millis[last*9/10]), millis[last]-millis[0]
	}
	if slices.Sort(paid); paid != nil {
		row.Slowest = float64(slices.Max(paid))
		row.Times = int64(len(slices.Compact(paid)))
	}
	return row
}

// Replay one with: go test ./golden/jobs/aggregates -run 'TestEqualsAPlainModel/seed_7$'
func TestEqualsAPlainModel(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := sim.New(seed)
			all := fill(w)
			j := w.Connect(NewAggregatesJob())
			j.Options.Parallelism, j.Options.Bounded = 1+w.Rand.IntN(4), true
			j.Options.Set = append(j.Options.Set, w.Memory()...)
			run := func() error { return w.Crash(t.Context(), j, w.Rand.IntN(8), nil) }
			if seed%4 == 1 {
				run = func() error { return w.Cluster(t.Context(), j, 2+w.Rand.IntN(3), w.Rand.IntN(8)) }
			}
			if err := run(); err != nil {
				t.Fatal(err)
			}
			for sink, c := range map[string]struct {
				want []byte
				key  []string
			}{
				"sliding":    {windows(all, 0, sliding(200, 30)), nil},
				"patient":    {windows(all, 70, sliding(120, 20)), []string{"page", "end"}},
				"cumulative": {windows(all, 30, cumulative), []string{"page", "end"}},
				"running":    {running(all), []string{"page"}},
			} {
				if diff := rows.Diff(c.want, w.Lines(sink), c.key...); diff != "" {
					t.Errorf("%s (-model +job):\n%s", sink, diff)
				}
			}
		})
	}
}
