// Package exampletest runs an example as its README does, and reads the rows that it prints.
package exampletest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/testscript"
)

const command = "example"

// Main is a TestMain that puts the job on the PATH, with no need to build it again.
func Main(m *testing.M, main func()) { testscript.Main(m, map[string]func(){command: main}) }

// Want runs the job with the flags, and compares what it prints with the rows, in any order.
func Want[T any](t *testing.T, want []T, flags ...string) {
	t.Helper()
	job := exec.CommandContext(t.Context(), command, append([]string{"run"}, flags...)...)
	job.Stderr = t.Output()
	job.Env = append(os.Environ(), "TMPDIR="+t.TempDir()) // where late events are kept
	out, err := job.Output()
	if err != nil {
		t.Fatal(err)
	}
	var got []T
	for line := range bytes.Lines(out) {
		var row T
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		got = append(got, row)
	}
	anyOrder := cmpopts.SortSlices(func(a, b T) bool { return fmt.Sprint(a) < fmt.Sprint(b) })
	if diff := cmp.Diff(want, got, anyOrder); diff != "" {
		t.Errorf("rows of run %v (-want +got):\n%s", flags, diff)
	}
}
