package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
)

// writeSummary follows the table with a line for each engine that was set beside the subject on
// several workloads.
func writeSummary(out io.Writer, results []result) error {
	byEngine := map[string][]result{}
	for _, r := range results {
		if r.Engine != subject {
			byEngine[r.Engine] = append(byEngine[r.Engine], r)
		}
	}
	var rows strings.Builder
	for _, engine := range slices.Sorted(maps.Keys(byEngine)) {
		tried := len(byEngine[engine])
		compared := slices.DeleteFunc(byEngine[engine], func(r result) bool { return r.Ratio == 0 })
		if len(compared) < 2 {
			continue
		}
		var logs float64
		for _, r := range compared {
			logs += math.Log(r.Ratio)
		}
		least := slices.MinFunc(compared, func(a, b result) int { return cmp.Compare(a.Ratio, b.Ratio) })
		fmt.Fprintf(&rows, "| %s | %d of %d | %.2fx | %.2fx, %s |\n",
			engine, len(compared), tried, math.Exp(logs/float64(len(compared))), least.Ratio, least.Workload)
	}
	if rows.Len() == 0 {
		return nil
	}
	_, err := fmt.Fprintf(out, "\n| %s beside | workloads | geometric mean | least |\n| --- | --: | --: | --- |\n%s", subject, &rows)
	return err
}
