package clock

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

func tapped(t *testing.T, names ...string) (s *script, printed string) {
	out, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer func(old *os.File) { os.Stdout = old; out.Close() }(os.Stdout)
	os.Stdout = out
	s = &script{sim.NewScript(t, NewClockJob(), "sources.events.max_invalid=100%")}
	s.Job.Options.Tap = names
	s.Restart(1)
	s.Send(0, "10:1 70:5 20:2 x:1")
	s.Wait(5 * time.Second) // long enough for a preview
	text, err := os.ReadFile(out.Name())
	if err != nil {
		t.Fatal(err)
	}
	return s, string(text)
}

func TestTapsPrintRowsAndChangeNothing(t *testing.T) {
	plain, printed := tapped(t)
	equal(t, "with no tap", "", printed)
	for names, want := range map[string]string{
		"events":             `{"t":10,"n":1}` + "\n" + `{"t":70,"n":5}` + "\n" + `{"t":20,"n":2}` + "\n",
		"small":              `{"start":0,"n":1}` + "\n",
		"events.invalid":     string(plain.Lines("invalid")),
		"arrivals.invalid":   "",
		"minutes.late small": `{"_stream":"minutes.late","t":20,"n":2}` + "\n" + `{"_stream":"small","start":0,"n":1}` + "\n",
	} {
		s, printed := tapped(t, strings.Fields(names)...)
		equal(t, names, want, printed)
		equal(t, names+": files", plain.Output, s.Output)
		equal(t, names+": tables", plain.Tables, s.Tables)
	}
}

func TestBadTapsAreRefusedBeforeSinksOpen(t *testing.T) {
	for name, want := range map[string]string{"minuts": "minutes", "calls": "has a func()"} {
		s := sim.NewScript(t, NewClockJob())
		maps.Copy(s.Job.Graph.Rows, map[string]any{"calls": new(struct{ Hooks []func() })})
		s.Job.Options.Tap = []string{name}
		if _, err := s.Job.Open(t.Context()); err == nil || !strings.Contains(err.Error(), want) || len(s.Tables) > 0 {
			t.Errorf("--tap %s gave %v and %d tables, want %q and none", name, err, len(s.Tables), want)
		}
	}
}
