package golden

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var plant = flag.Bool("plant", false, "see that the simulation catches planted bugs, which takes some minutes")

// Each bug replaces text in a file of the runtime. The model test of a job must then fail.
var bugs = []struct{ name, job, file, right, wrong string }{
	{"a window takes events too long", "model", "window/fixed.go", "if w >= h.closes(where.lastEnd) {", "if w > h.closes(where.lastEnd) {"},
	{"touching sessions stay apart", "model", "window/session.go", "l.at(j).Start <= own.End", "l.at(j).Start < own.End"},
	{"a ttl moves back", "model", "keyed/ttl.go", "*e = max(*e, expiry(", "*e = max(0, expiry("},
	{"a deleted key stays in the checkpoint", "model", "keyed/store.go", "\tif slot.saved {", "\tif !slot.saved {"},
	{"a checkpoint leaves sums at the heads", "model", "engine/checkpoint.go", "operator.Flush(eventtime.End())", "operator.Flush(eventtime.Start())"},
	{"spilled sums are not saved", "model", "window/cold.go", "p.table.HasChanged(v.index) {", "false {"},
	{"a restart forgets a stopped firing", "model", "window/cut.go", "s.Put(group, furthest.code)", "s.Delete()"},
	{"a letter is read twice", "model", "engine/letter.go", "letter.Checkpoint > m.Received[letter.From]", "letter.Checkpoint > 0"},
	{"a join's range lacks its end", "joins", "state/log.go", "r.Time <= to &&", "r.Time < to &&"},
	{"a restore forgets who had a partner", "joins", "join/save.go", "paired || event.expiry <= w", "paired && event.expiry <= w"},
}

func TestPlantedBugsAreCaught(t *testing.T) {
	for _, bug := range bugs {
		t.Run(bug.name, func(t *testing.T) {
			path := must(filepath.Abs("../runtime/" + bug.file))
			source := string(must(os.ReadFile(path)))
			if strings.Count(source, bug.right) != 1 {
				t.Fatalf("%s does not have %q once", bug.file, bug.right)
			}
			if !*plant {
				return
			}
			planted, overlay := filepath.Join(t.TempDir(), "planted.go"), filepath.Join(t.TempDir(), "overlay.json")
			check(os.WriteFile(planted, []byte(strings.Replace(source, bug.right, bug.wrong, 1)), 0o666))
			check(os.WriteFile(overlay, must(json.Marshal(map[string]any{"Replace": map[string]string{path: planted}})), 0o666))
			output, _ := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "./jobs/"+bug.job, "-failfast", "-run", "TestEqualsASingleReader").CombinedOutput()
			_, failure, caught := strings.Cut(string(output), "--- FAIL: TestEqualsASingleReader/")
			if !caught {
				t.Fatalf("it was not caught:\n%.2000s", output)
			}
			t.Log("caught by", strings.Fields(failure)[0])
		})
	}
}
