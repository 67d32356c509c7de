package keyed

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

func TestRowsOfOneStampComeInOneOrderHoweverTheyArrive(t *testing.T) {
	for _, arrival := range [][]string{{"a", "b", "c"}, {"c", "b", "a"}, {"b", "c", "a"}} {
		var in inbox
		for _, body := range arrival {
			p := &parcel{}
			p.end(append(p.begin(&eventtime.Row{}, "key", Whole), body...))
			in.push(p, 0, 1)
		}
		var got []string
		taken := make([]cursor, len(arrival))
		for _, c := range taken[:in.take(taken, eventtime.End())] {
			got = append(got, string(c.body()))
		}
		if diff := cmp.Diff([]string{"a", "b", "c"}, got); diff != "" {
			t.Errorf("%v: %s", arrival, diff)
		}
	}
}
