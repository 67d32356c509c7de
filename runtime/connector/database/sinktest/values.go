package sinktest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
)

type column = connector.Column

var (
	text, integer = column{Type: connector.Text}, column{Type: connector.Int}
	sums          = Keyed(text, integer)
	noon          = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
)

func valuesAreExact(t *testing.T, store Store) {
	for name, test := range map[string]struct {
		column column
		values []any
	}{
		"text": {text, []any{
			"", "a", "A", "á", "a\u0301", "a ", "a\x00", "\xff", "😀", "NULL", "null", `\N`, "a\tb\r\n", "../..", "*", "%s",
			`x'); DROP TABLE t;--`, `\'?`, `"},{"`, "$1 {k:String}",
		}},
		"bytes":   {column{Type: connector.Bytes}, []any{"", "\xff", "\xff\x00", `\x41`}},
		"bool":    {column{Type: connector.Bool}, []any{false, true}},
		"int":     {integer, []any{0, -1, 1 << 53, 1<<53 + 1, math.MinInt64, math.MaxInt64}},
		"uint":    {column{Type: connector.Uint}, []any{uint64(0), uint64(1 << 63), uint64(math.MaxUint64), uint64(math.MaxUint64 - 1)}},
		"float":   {column{Type: connector.Float}, []any{0.0, 1.0, 0.3, 0.30000000000000004, math.MaxFloat64, 5e-324, math.NaN(), math.Inf(-1)}},
		"decimal": {column{Type: connector.Decimal, Scale: 2}, []any{0, 12995, -5, 1000000, math.MaxInt64, math.MaxInt64 - 1, math.MinInt64}},
		"time": {column{Type: connector.Time}, []any{
			time.Time{}, time.Unix(0, 0), time.Unix(0, 0).Add(-store.Precision), time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC),
			noon.In(time.FixedZone("", 8*3600)), noon.Add(store.Precision),
		}},
	} {
		for _, nullable := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/nullable=", nullable), func(t *testing.T) {
				t.Parallel()
				c, values := test.column, test.values
				if c.Nullable = nullable; nullable {
					values = append([]any{nil}, values...)
				}
				held := slices.DeleteFunc(slices.Clone(values), func(v any) bool { return store.refuses(c, v) })
				for _, v := range values {
					if store.refuses(c, v) && !nullable {
						NeverAccepted(t, store.New(t, Keyed(integer, c)), held[0], v, "column v")
					}
				}
				exactAsKeyAndValue(store.New(t, Keyed(c, c)), held)
			})
		}
	}
}

func exactAsKeyAndValue(s *Sink, values []any) {
	var rows, deletions []connector.Row
	var want, left [][]any
	for i, v := range values {
		rows, want = append(rows, s.Row(v, v)), append(want, []any{v, v})
		if i%2 == 0 {
			deletions = append(deletions, s.Deletion(v))
		} else {
			left = append(left, want[i])
		}
	}
	s.Open().Write(rows...)
	s.Open().Write(rows...)
	s.Expect(want...)
	s.Write(deletions...)
	s.Expect(left...)
	for i := range rows {
		rows[i].Value = nil
	}
	s.Write(rows...)
	s.Expect()
}

// NeverAccepted requires that a row with the value bad stops the job, naming the row and the cause, and that skipping
// keeps it aside and leaves its key's row alone. The sink's table is Keyed by an Int.
func NeverAccepted(t *testing.T, s *Sink, good, bad any, cause string) {
	t.Helper()
	s.Open().Write(s.Row(2, good))
	rows := []connector.Row{s.Row(1, good), s.Row(2, bad), s.Row(3, good)}
	Mentions(t, s.TryWrite(rows...), `{"k":2}`, cause, "--set sinks.db.on_error=skip")

	var skipped []string
	s.Env.Skip = func(line []byte) error { skipped = append(skipped, string(line)); return nil }
	s.Open().Write(rows...)
	s.Expect([]any{1, good}, []any{2, good}, []any{3, good})
	if len(skipped) != 1 || !strings.Contains(skipped[0], `"row":{"k":2,`) {
		t.Errorf("skipped %q", skipped)
	}
}

func manyRowsRoundTrip(t *testing.T, store Store) {
	s := store.New(t, Keyed(integer, column{Type: connector.Float})).Open()
	random := rand.New(rand.NewPCG(1, 1))
	var rows []connector.Row
	var want [][]any
	for i := range 2500 {
		v := math.Float64frombits(random.Uint64() &^ (1 << 52)) // finite
		rows, want = append(rows, s.Row(i, v)), append(want, []any{i, v})
	}
	s.Write(rows...)
	s.Expect(want...)
	for i := range rows {
		rows[i].Value = nil
	}
	s.Write(rows[1:]...)
	s.Expect(want[0])
}

func namesStayText(t *testing.T, store Store) {
	s := store.named(t, store.HostileName, connector.Table{Key: []int{3, 0, 1}, Columns: []column{
		{Name: "a`b\"c", Type: connector.Text, Nullable: true},
		{Name: `a?b$1\`, Type: connector.Text},
		{Name: "x'); DROP TABLE t;--", Type: connector.JSON},
		{Name: "Order", Type: connector.Time},
	}})
	const document = `{"b":92233720368547758.07,"a":1}`
	s.Open().Write(s.Row(nil, "x", "{}", noon), s.Row("", "x", "{}", noon))
	s.Open().Write(s.Row(nil, "x", document, noon), s.Deletion("", "x", "", noon))
	s.Expect([]any{nil, "x", document, noon})
}

func keyPartsStayApart(t *testing.T, store Store) {
	s := store.New(t, connector.Table{Key: []int{0, 1}, Columns: []column{
		{Name: "a", Type: connector.Text, Nullable: true}, {Name: "b", Type: connector.Text, Nullable: true}, {Name: "n", Type: connector.Int},
	}}).Open()
	parts := []any{nil, "", ":", "a", "a:", ":a", `\`, `a\`, "%3A", "null", `","`}
	var rows, deletions []connector.Row
	var want, left [][]any
	for _, a := range parts {
		for _, b := range parts {
			row := []any{a, b, len(rows)}
			rows, want = append(rows, s.Row(row...)), append(want, row)
			if len(rows)%2 == 0 {
				left = append(left, row)
			} else {
				deletions = append(deletions, s.Deletion(row...))
			}
		}
	}
	s.Write(rows...)
	s.Expect(want...)
	s.Write(deletions...)
	s.Expect(left...)
}

func tableOfOnlyAKey(t *testing.T, store Store) {
	s := store.New(t, connector.Table{Columns: sums.Columns[:1], Key: []int{0}}).Open()
	s.Write(s.Row("a"))
	s.Write(s.Row("a"), s.Row("b"))
	s.Expect([]any{"a"}, []any{"b"})
}

func lastRowOfAKeyWins(t *testing.T, store Store) {
	s := store.New(t, sums)
	for range 2 {
		s.Open().Write(s.Row("a", 1), s.Row("gone", 1), s.Deletion("b"), s.Row("a", 3), s.Row("b", 2), s.Deletion("gone"), s.Row("a", 7))
		s.Expect([]any{"a", 7}, []any{"b", 2})
	}
}

func rowsAreReplacedWhole(t *testing.T, store Store) {
	s := store.New(t, Keyed(text, column{Type: connector.Int, Nullable: true})).Open()
	for _, v := range []any{1, 2, 1, nil, 1} { // a store that drops a write which it has seen before would keep 2
		s.Write(s.Row("a", v))
		s.Expect([]any{"a", v})
	}
	s.Write(s.Deletion("a"), s.Deletion("never there"))
	s.Expect()
	s.Write(s.Row("a", 1))
	s.Expect([]any{"a", 1})
}
