package main

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDigestsMatchOnlyWithinTheTolerance(t *testing.T) {
	one := func(rows int64, hash string, amount float64) digest {
		return digest{{Rows: rows, Hash: hash, Floats: map[string]float64{"amount": amount}}}
	}
	for _, c := range []struct {
		got  digest
		want string
	}{
		{one(2, "7", 1000+1e-8), ""},
		{one(2, "7", 1000.01), "column amount differs from that of duckdb"},
		{one(2, "7", math.NaN()), "column amount differs from that of duckdb"},
		{one(2, "8", 1000), "the exact columns differ from those of duckdb"},
		{one(3, "7", 1000), "3 rows, where duckdb has 2"},
		{nil, "0 rows, where duckdb has 2"},
	} {
		var got string
		if err := c.got.match(one(2, "7", 1000)); err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%v: got %q, want %q", c.got, got, c.want)
		}
	}
}

func TestTable(t *testing.T) {
	results := []result{
		{Workload: "w", Engine: "flink", Events: 4e6, Rows: 9, cost: cost{CPUSeconds: 25, PeakMiB: 900}, StartupSeconds: 5, Speed: 2e5},
		{Workload: "w", Engine: "flink-sql", Events: 4e6, Rows: 9, Error: "no"},
		{Workload: "w", Engine: subject, Events: 4e6, Rows: 9, cost: cost{CPUSeconds: 2, PeakMiB: 30}, Speed: 2e6},
	}
	setRatios(results)
	var table strings.Builder
	if err := writeTable(&table, results); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"| w | 4M | flink | 0.2 | 25.00 | 5.00 | 900 | 10.00x | 9 rows agree |",
		"| w | 4M | flink-sql |  |  |  |  |  | FAILED |",
		"| w | 4M | streamgen | 2 | 2.00 |  | 30 |  | 9 rows agree |",
	}
	if diff := cmp.Diff(want, strings.Split(strings.TrimSpace(table.String()), "\n")[2:]); diff != "" {
		t.Error(diff)
	}
}

func TestEveryWorkloadIsWhole(t *testing.T) {
	workloads, err := loadWorkloads("_workloads", nil)
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{root: ".", cache: t.TempDir()}
	for _, w := range workloads {
		if _, err := b.data(w, 10); err != nil {
			t.Errorf("%s: %v", w.name, err)
		}
		for _, name := range []string{"job.yaml", "types.go", "duckdb.sql"} {
			if !exists(w.file(name)) {
				t.Errorf("%s lacks %s", w.name, name)
			}
		}
	}
}
