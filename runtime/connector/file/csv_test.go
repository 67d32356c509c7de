package file_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/codec/csvwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/file"
)

func TestCSVResumesAfterAnyBatch(t *testing.T) {
	text, line := "A title\nb;a\n", 2
	var want []string
	for i := range 60 {
		record := fmt.Sprintf("%d;\"%s\"", i, strings.Repeat("long \"\"cell\"\";\n", i*i%700))
		text, want = text+record+"\n", append(want, fmt.Sprint(line, " b;a ", record))
		line += 1 + strings.Count(record, "\n")
	}
	path := filepath.Join(t.TempDir(), "in.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var got []string
	var at *connector.Position
	for status := connector.Ready; status != connector.Finished; {
		batch := connector.Batch{Limit: 7}
		status, at = pollCSV(t, path, at, &batch)
		for _, r := range batch.Records {
			got = append(got, fmt.Sprint(r.Offset, " ", batch.CSV.Line, " ", string(r.Value)))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// pollCSV opens a file anew, and reads one batch from a position.
func pollCSV(t *testing.T, path string, at *connector.Position, batch *connector.Batch) (connector.Status, *connector.Position) {
	t.Helper()
	passes := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	env := connector.Env{Format: csvwire.Source{{Name: "a", Needed: true}}, State: connector.State{ID: "state"}}
	source, err := file.OpenSource(t.Context(), &config.Source{File: &config.File{Path: path}}, env)
	passes(err)
	t.Cleanup(func() { passes(source.Close()) })
	partitions, err := source.Partitions(t.Context())
	passes(err)
	reader, err := source.Read(t.Context(), partitions[0], at, func() {})
	passes(err)
	status, err := reader.Poll(batch)
	passes(err)
	return status, new(reader.Position())
}
