package job_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/golden/jobs/model"
)

// command runs a job that has the sources a and b in a folder with one file, in.jsonl, and returns what it said.
func command(t *testing.T, input, line string) (status int, said string) {
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", ".")
	if err := os.WriteFile("in.jsonl", []byte(input), 0o666); err != nil {
		t.Fatal(err)
	}
	var output bytes.Buffer
	j := model.NewModelJob()
	j.Options.Log = slog.New(slog.NewTextHandler(&output, nil))
	return j.Command(t.Context(), strings.Fields(line), &output, &output), output.String()
}

// files swaps every connector but that of the sink totals.
var files = func() string {
	line := "run --in a=in.jsonl --in b=" + os.DevNull
	for _, sink := range model.NewModelJob().Graph.Sinks {
		if sink.Name != "totals" {
			line += " --out " + sink.Name + "=" + sink.Name
		}
	}
	return line
}()

func TestCommandLine(t *testing.T) {
	for line, want := range map[string]struct {
		status int
		says   string
	}{
		"--help":                           {0, "--parallelism N"},
		"":                                 {2, "name a command"},
		"start":                            {2, `unknown command "start"`},
		"run --bach":                       {2, "unknown flag: --bach"},
		"run --in a=x y":                   {2, "quote a pattern"},
		"run --in a=- --in b=-":            {1, "both read standard input"},
		"run --in a=gone --in b=in.jsonl":  {1, "source a: no file matches gone"},
		files + " --out totals=new/totals": {0, "sink=totals rows=1"},
		files + " --out totals=./in.jsonl": {1, "would write over ./in.jsonl, which source a uses"},
		files + " --out totals=x/../late":  {1, "which sink late uses"},
	} {
		t.Run(want.says, func(t *testing.T) {
			if status, said := command(t, `{"key":"k","t":1}`, line); status != want.status || !strings.Contains(said, want.says) {
				t.Errorf("status %d, want %d and %q:\n%s", status, want.status, want.says, said)
			}
		})
	}
}

func TestInvalidRecordsAreKeptAndBlankLinesCounted(t *testing.T) {
	huge := `{"key":"` + strings.Repeat("x", 16<<20) + `","t":1}`
	input := "{\"key\":\"k\",\"t\":1700000000}\r\n \r\nnot json\r\n\xff\n" + huge + "\n{\"key\":\"k\",\"t\":1700000001}"
	status, said := command(t, input, files+" --out totals=totals")
	for _, want := range []string{"in.jsonl line 3", "events=2 invalid=3 blank=1", "January 1970"} {
		if status != 0 || !strings.Contains(said, want) {
			t.Errorf("status %d, want 0 and %q:\n%s", status, want, said)
		}
	}
	paths, _ := filepath.Glob("streamgen-model-*/a.invalid.jsonl")
	if len(paths) != 1 || !strings.Contains(said, paths[0]) {
		t.Fatalf("the log does not name the one file of %q:\n%s", paths, said)
	}
	kept, _ := os.ReadFile(paths[0])
	for _, want := range []string{`"offset":2,"raw":"not json"`, `"bytes":"/w=="`, "larger than 16 MiB"} {
		if !strings.Contains(string(kept), want) {
			t.Errorf("%s lacks %s", paths[0], want)
		}
	}
}
