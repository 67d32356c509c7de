package clock

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

type script struct{ *sim.Script }

func start(t *testing.T, partitions int, set ...string) *script {
	s := &script{sim.NewScript(t, NewClockJob(), set...)}
	s.Partition("events", partitions-1)
	s.Restart(8)
	return s
}

// want takes rows such as 60=2, a window's start or an event's time with its value.
func (s *script) want(sink, want string) {
	s.Helper()
	var rows []Sum
	for _, row := range sim.Rows[struct{ Start, T, N int64 }](s.Script, sink) {
		rows = append(rows, Sum{row.Start + row.T, row.N})
	}
	slices.SortFunc(rows, func(a, b Sum) int { return int(a.Start - b.Start) })
	var got []string
	for _, row := range rows {
		got = append(got, fmt.Sprintf("%d=%d", row.Start, row.N))
	}
	if strings.Join(got, " ") != want {
		s.Errorf("%s has %q, want %q", sink, got, want)
	}
}

func (s *script) wantLog(text string) {
	s.Helper()
	if !strings.Contains(s.Log.String(), text) {
		s.Errorf("the log lacks %q:\n%s", text, &s.Log)
	}
}
