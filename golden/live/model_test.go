package live

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// A model makes up the orders for testdata/cascade.yaml, and works out what must become of them.
type model struct {
	random     *rand.Rand
	now        int64 // event time, in milliseconds like all here
	records    int
	partitions [inPartitions]struct{ offset, newest int64 }

	counted       []order // by the windows
	onTime        []order // for the join and the process
	late, invalid []string
}

const (
	bound  = 10_000
	minute = 60_000
)

// The keys that a careless table would merge come first, where most orders go.
var categories = []string{"books", "Books", "books ", "bóoks", "x'); DROP TABLE minutes;--", "", "games", "music", "tools", "toys", "玩具", "wine"}

func newModel(seed uint64) *model {
	return &model{random: rand.New(rand.NewPCG(seed, 0)), now: time.Date(2020, 4, 15, 0, 0, 0, 0, time.UTC).UnixMilli()}
}

// skewed favours low numbers.
func (m *model) skewed(n int) int { return m.random.IntN(1 + m.random.IntN(n)) }

func (m *model) next() (partition int, value string) {
	partition = m.skewed(inPartitions)
	p := &m.partitions[partition]
	m.records++
	p.offset++
	m.now += m.random.Int64N(1000)
	disorder := int64(bound)
	if m.random.IntN(20) == 0 {
		disorder = 2 * minute
	}
	o := order{m.records, categories[m.skewed(len(categories))], 1 + m.random.Int64N(1e6), m.now - int64(partition)*45_000 - m.random.Int64N(disorder)}
	if m.random.IntN(300) == 0 {
		m.invalid = append(m.invalid, fmt.Sprintf("%d|%d", partition, p.offset-1))
		return partition, o.String()[:1+m.random.IntN(30)]
	}
	if p.newest-bound >= windowEnd(o.Time, minute) {
		m.late = append(m.late, o.String())
	} else {
		m.counted = append(m.counted, o)
	}
	if o.Time >= p.newest-bound {
		m.onTime = append(m.onTime, o)
	}
	p.newest = max(p.newest, o.Time)
	return partition, o.String()
}

// last is an order that fires every window but its own.
func (m *model) last() order { return order{Category: "last", Time: m.now + 60*minute} }

func windowEnd(at, size int64) int64 { return at - at%size + size }

// pairs gives each order the amount of the next, if that is near enough in time.
func (m *model) pairs() (rows []string) {
	for i, o := range m.onTime {
		var amount int64
		if next := m.onTime[min(i+1, len(m.onTime)-1)]; next.ID == o.ID+1 && next.Time >= o.Time-minute && next.Time <= o.Time+minute/2 {
			amount = next.Amount
		}
		rows = append(rows, fmt.Sprintf("%s|%d|%d", o.Category, o.ID, amount))
	}
	return rows
}

func sumsOf(orders []order, size time.Duration) (rows []string) {
	sums := map[string]int64{}
	for _, o := range orders {
		sums[fmt.Sprintf("%s|%d", o.Category, windowEnd(o.Time, size.Milliseconds())/1000)] += o.Amount
	}
	for key, amount := range sums {
		rows = append(rows, fmt.Sprintf("%s|%d", key, amount))
	}
	return rows
}
