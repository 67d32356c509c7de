package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the job on the PATH, with no need to build it again.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"order_stats": main}) }

func TestSampleOrders(t *testing.T) {
	const minute, start = 60_000, 1767225600000
	want := []CategoryStats{
		{"games", start + minute, 60},
		{"books", start + minute, 49.75},
		{"games", start + 2*minute, 30},
		{"garden", start + 2*minute, 42},
		{"books", start + 3*minute, 18},
	}
	anyOrder := cmpopts.SortSlices(func(a, b CategoryStats) bool { return a.Amount < b.Amount })
	if diff := cmp.Diff(want, runOnSample(t), anyOrder); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
	want[0].Amount += 5 // the late order
	if diff := cmp.Diff(want, runOnSample(t, "--batch"), anyOrder); diff != "" {
		t.Errorf("rows with --batch (-want +got):\n%s", diff)
	}
}

func runOnSample(t *testing.T, flags ...string) []CategoryStats {
	t.Helper()
	sample, err := filepath.Abs("orders.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	job := exec.CommandContext(t.Context(), "order_stats", slices.Concat([]string{"run", "--in", "orders=" + sample, "--out", "db=-"}, flags)...)
	job.Dir, job.Stderr = t.TempDir(), t.Output()
	job.Env = append(os.Environ(), "TMPDIR="+job.Dir) // where late orders are kept
	out, err := job.Output()
	if err != nil {
		t.Fatal(err)
	}
	var rows []CategoryStats
	for line := range strings.Lines(string(out)) {
		var row CategoryStats
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}
