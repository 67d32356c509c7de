package file

import (
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

var stateful = connector.Env{Name: "lines", State: connector.State{ID: "history"}, Log: slog.New(slog.DiscardHandler)}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(content), 0o666))
}

// readFrom returns the rest of a file's lines, cut short, and the position after each poll.
func readFrom(t *testing.T, path string, at *connector.Position, env connector.Env) (lines []string, positions []connector.Position, err error) {
	source, err := OpenSource(t.Context(), &config.Source{File: &config.File{Path: path}}, env)
	must(t, err)
	defer source.Close()
	r, err := source.Read(t.Context(), connector.Partition{Name: path}, at, func() {})
	if err != nil {
		return nil, nil, err
	}
	positions = append(positions, r.Position())
	for status := connector.Ready; status != connector.Finished; {
		var batch connector.Batch
		status, err = r.Poll(&batch)
		must(t, err)
		for _, record := range batch.Records {
			lines = append(lines, string(record.Value[:min(len(record.Value), 200)]))
		}
		positions = append(positions, r.Position())
	}
	return lines, positions, nil
}

func TestResumesFromEveryPosition(t *testing.T) {
	t.Chdir(t.TempDir())
	var text strings.Builder
	for i := range 2000 {
		text.WriteString(strings.Repeat("x", i%150) + "\n")
	}
	write(t, "in", "\uFEFF"+text.String()+strings.Repeat("y", connector.MaxRecordBytes+3*chunkBytes)+"\nlast")
	all, positions, err := readFrom(t, "in", nil, stateful)
	must(t, err)
	for _, at := range positions {
		rest, later, err := readFrom(t, "in", &at, stateful)
		must(t, err)
		if strings.Join(rest, "|") != strings.Join(all[at.Offset:], "|") {
			t.Errorf("from line %d: got %d lines, want %d", at.Offset, len(rest), len(all[at.Offset:]))
		}
		if diff := cmp.Diff([]connector.Position{at, positions[len(positions)-1]}, []connector.Position{later[0], later[len(later)-1]}); diff != "" {
			t.Errorf("from line %d: the first and last positions differ:\n%s", at.Offset, diff)
		}
	}
}

func TestChangedInput(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "in", "a\nb\n")
	_, positions, err := readFrom(t, "in", nil, stateful)
	must(t, err)
	end, reset := &positions[len(positions)-1], stateful
	reset.Reset = true
	for content, c := range map[string]struct{ refusal, afterReset string }{
		"a\nb\nc\n": {"", "c"},
		"a\n":       {"shorter", "a"},
		"A\nb\nc\n": {"other content", "A b c"},
	} {
		write(t, "in", content)
		_, _, err := readFrom(t, "in", end, stateful)
		checkRefusal(t, err, c.refusal)
		if lines, _, err := readFrom(t, "in", end, reset); err != nil || strings.Join(lines, " ") != c.afterReset {
			t.Errorf("%q after a reset: got %q, %v", content, lines, err)
		}
	}
	_, _, err = readFrom(t, os.DevNull, end, stateful)
	checkRefusal(t, err, "cannot be read again")
}

// checkRefusal wants an error with that cause and the way out, or none if the cause is empty.
func checkRefusal(t *testing.T, err error, cause string) {
	t.Helper()
	if (err == nil) != (cause == "") || err != nil && (!strings.Contains(err.Error(), cause) || !strings.HasSuffix(err.Error(), "--reset lines")) {
		t.Errorf("got %v, want %q", err, cause)
	}
}
