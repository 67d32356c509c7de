package awkward

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/golden/internal/rows"
	"github.com/streamgen/streamgen/golden/internal/sim"
	"github.com/streamgen/streamgen/runtime/connector"
)

func run(t *testing.T, w *sim.World) error {
	j := w.Connect(NewAwkwardJob())
	j.Options.Bounded = true
	return w.Run(t.Context(), j, nil)
}

func TestRows(t *testing.T) {
	input, err := os.ReadFile("testdata/hits.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	w := sim.New(1)
	p := w.Partition("type", 1)
	for line := range strings.Lines(string(input)) {
		p.Add(strings.TrimSpace(line))
	}
	p.Records[0].Key, p.Records[0].Timestamp, p.Records[0].Headers = []byte("k"), 1704067299000, connector.Headers("\x02\x0atrace\x04ab")
	Remembered.Clear()
	if err := run(t, w); err != nil {
		t.Fatal(err)
	}
	for sink, got := range w.Output {
		want, err := os.ReadFile("testdata/" + sink + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		if diff := rows.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", sink, diff)
		}
	}

	kept := map[string]int{}
	for s := range Remembered.Range {
		kept[*s.(*string)]++
	}
	if diff := cmp.Diff(map[string]int{"/a b": 1, "/longest\n": 1, "/z": 1, "/12": 1}, kept); diff != "" {
		t.Errorf("strings that user code kept (-want +got):\n%s", diff)
	}
}

func TestAPanicNamesItsRecord(t *testing.T) {
	w := sim.New(1)
	w.Partition("type", 2).Add(`{"path":"/","region":"eu","at":"2024-01-01T00:00:00Z"}`)
	w.Partition("type", 2).Add(`{"path":"/panic","region":"eu","at":"2024-01-01T00:00:00Z"}`)
	const want = "source type: type partition 2 offset 1: panic: asked to"
	if err := run(t, w); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
