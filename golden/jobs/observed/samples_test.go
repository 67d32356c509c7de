package observed

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

func TestALateSampleShowsTheRecordOrElseTheRow(t *testing.T) {
	t.Setenv("BROKERS", "none")
	s := sim.NewScript(t, NewShopJob())
	for id, at := range []string{"10:01:00", "10:00:00"} {
		s.Partition("orders", 0).Add(fmt.Sprintf(`{"id": %d, "amount": 1.5, "at": "2020-01-01T%sZ"}`, id, at))
	}
	s.Partition("payments", 0).Add(`{"at": "2020-01-01T10:01:00Z"}`)
	s.Restart(2)
	s.Wait(time.Second)
	got := map[string]string{}
	for _, step := range s.Live.Status().Steps {
		for _, sample := range step.LateSamples {
			got[step.Name] += sample.Text
		}
	}
	want := map[string]string{
		"demand": `{"id": 1, "amount": 1.5, "at": "2020-01-01T10:00:00Z"}`,
		"paid":   `{"id":1,"category":"","amount":1.5,"at":"2020-01-01T10:00:00Z"}`, // it has passed another step
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
