package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSummaryCountsOnlyMeasuredRatios(t *testing.T) {
	var summary strings.Builder
	err := writeSummary(&summary, []result{
		{Workload: "a", Engine: subject},
		{Workload: "a", Engine: "duckdb", Ratio: 3},
		{Workload: "a", Engine: "flink", Ratio: 25},
		{Workload: "b", Engine: "flink", Ratio: 4},
		{Workload: "c", Engine: "flink", Error: "no"},
	})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"| flink | 2 of 3 | 10.00x | 4.00x, b |"}
	if diff := cmp.Diff(want, strings.Split(strings.TrimSpace(summary.String()), "\n")[2:]); diff != "" {
		t.Error(diff)
	}
}
