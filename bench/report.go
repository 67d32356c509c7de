package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A result is how one engine did on one workload.
type result struct {
	Workload string `json:"workload"`
	Path     string `json:"path"`
	Engine   string `json:"engine"`
	Events   int64  `json:"events"`
	Rows     int64  `json:"rows_compared"`
	cost
	StartupSeconds float64 `json:"startup_cpu_seconds,omitempty"`
	Speed          float64 `json:"events_per_cpu_second,omitempty"` // net of the start-up
	Ratio          float64 `json:"ratio,omitempty"`                 // the subject's speed over this one
	Error          string  `json:"error,omitempty"`
}

// setRatios compares the results of one workload.
func setRatios(results []result) {
	ours := slices.IndexFunc(results, func(r result) bool { return r.Engine == subject })
	for i, r := range results {
		if ours >= 0 && i != ours && r.Speed > 0 {
			results[i].Ratio = results[ours].Speed / r.Speed
		}
	}
}

func writeJSON(out io.Writer, results []result) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(results)
}

func writeTable(out io.Writer, results []result) error {
	var table strings.Builder
	hasBroker := slices.ContainsFunc(results, func(r result) bool { return r.BrokerSeconds > 0 })
	row := func(cells ...string) {
		if !hasBroker {
			cells = cells[:len(cells)-1]
		}
		fmt.Fprintf(&table, "| %s |\n", strings.Join(cells, " | "))
	}
	row("workload", "events", "engine", "M events per CPU-s", "CPU-s", "start-up", "peak RSS, MiB", subject+" is", "output", "broker's CPU-s")
	row("---", "--:", "---", "--:", "--:", "--:", "--:", "--:", "---", "--:")
	for _, r := range results {
		output := fmt.Sprintf("%d rows agree", r.Rows)
		if r.Error != "" {
			output = "FAILED"
		}
		row(r.Workload, figure("%gM", float64(r.Events)/1e6), r.Engine, figure("%.3g", r.Speed/1e6), figure("%.2f", r.CPUSeconds),
			figure("%.2f", r.StartupSeconds), figure("%.0f", r.PeakMiB), figure("%.2fx", r.Ratio), output, figure("%.2f", r.BrokerSeconds))
	}
	if _, err := io.WriteString(out, table.String()); err != nil {
		return err
	}
	return writeSummary(out, results)
}

// figure leaves the cell empty for what was not measured.
func figure(format string, x float64) string {
	if x == 0 {
		return ""
	}
	return fmt.Sprintf(format, x)
}
