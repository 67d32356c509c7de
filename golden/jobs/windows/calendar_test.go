package windows

import (
	"strings"
	"testing"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

func TestCalendarWindows(t *testing.T) {
	for name, c := range map[string]struct{ sink, events, want string }{
		"a day of 25 hours": {
			"berlin", "{2024-10-26 21:59:59}:1 {2024-10-26 22}:2 {2024-10-27 22:59:59}:4 {2024-10-27 23}:8",
			"[{2024-10-25 22},{2024-10-26 22})=1 [{2024-10-26 22},{2024-10-27 23})=6 [{2024-10-27 23},{2024-10-28 23})=8",
		},
		"a day with no midnight": {
			"saopaulo", "{2018-11-04 02:59:59}:1 {2018-11-04 03}:2",
			"[{2018-11-03 03},{2018-11-04 03})=1 [{2018-11-04 03},{2018-11-05 02})=2",
		},
		"months have their own lengths": {
			"months", "{1969-11-30}:8 {2024-01-31}:1 {2024-02-01}:2 {2024-02-29}:4",
			"[{1969-11-01},{1969-12-01})=8 [{2024-01-01},{2024-02-01})=1 [{2024-02-01},{2024-03-01})=6",
		},
		"weeks start on Monday, plus the offset": {
			"weeks", "{2024-01-01 00:29:59}:1 {2024-01-01 00:30}:2",
			"[{2023-12-25 00:30},{2024-01-01 00:30})=1 [{2024-01-01 00:30},{2024-01-08 00:30})=2",
		},
		"a gap of centuries is leapt over": {"sliding", "-9000000000:1 9000000000:2",
			"[-9000000002,-8999999998)=1 [-9000000000,-8999999996)=1 [8999999998,9000000002)=2 [9000000000,9000000004)=2"},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t)
			s.Send(0, seconds(c.events))
			s.finish()
			s.want(c.sink, seconds(c.want))
		})
	}
}

func TestTheFirstAndLastSecondsCount(t *testing.T) {
	s := start(t)
	s.play("a@-9223372036:1")
	s.Restart(2)
	s.play("b@9223372036:2 b@9223372036:4")
	s.finish()
	for sink := range strings.FieldsSeq("berlin saopaulo months weeks sliding growing sessions best ranked revised totals") {
		last := map[string]int64{}
		for _, r := range sim.Rows[row](s.Script, sink) {
			last[r.K] = r.N
		}
		if last["a"] != 1 || last["b"] != 6 {
			t.Errorf("%s has %s", sink, s.Lines(sink))
		}
	}
}
