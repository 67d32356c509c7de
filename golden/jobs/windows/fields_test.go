package windows

import (
	"testing"

	"github.com/streamgen/streamgen/golden/internal/rows"
)

func TestPointersTimesListsAndMapsSurviveSteps(t *testing.T) {
	const (
		first  = `{"id":"a","at":"2024-01-01T00:00:00Z","paid":null,"gift":false,"tags":{"x":"1"},"boxes":[[["a1"],["b1","c1"]],[["c2","b2","a2"]]]}`
		second = `{"id":"a","at":"2024-01-01T00:00:10Z","paid":"2024-01-02T00:00:00Z","gift":false,"tags":{"y":"2"},"boxes":[]}`
		same   = `{"id":"a","at":"2024-01-01T00:00:20Z","paid":"2024-01-02T01:00:00+01:00","gift":false,"tags":null,"boxes":null}`
		third  = `{"id":"b","at":"2024-01-01T00:00:30Z","paid":"2024-01-03T00:00:00Z","gift":false,"tags":{},"boxes":[[]]}`
		gift   = `{"id":"c","at":"2024-01-01T00:00:40Z","paid":null,"gift":true,"tags":null,"boxes":null}`
	)
	s := start(t)
	for i, cart := range []string{first, second, same, third, gift} {
		s.Partition("carts", 0).Add(cart)
		s.Wait(0)
		s.Restart(1 + i)
	}
	s.finish()
	for sink, want := range map[string]string{
		"unique": first + "\n" + second + "\n" + third + "\n" + gift,
		"visits": `{"id":"a","paid":"2024-01-02T00:00:00Z","tags":{"x":"1"}}
			{"id":"b","paid":"2024-01-03T00:00:00Z","tags":{}}
			{"id":"c","paid":null,"tags":null}`,
		"payments": `{"id":"b","gift":false,"paid":"2024-01-03T00:00:00Z","rank":1}
			{"id":"a","gift":false,"paid":"2024-01-02T00:00:00Z","rank":2}
			{"id":"c","gift":true,"paid":null,"rank":1}`,
		"initials": `{"name":"a1"}
			{"name":"b1"}
			{"name":"c1"}`,
	} {
		if diff := rows.Diff([]byte(want), s.Lines(sink)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", sink, diff)
		}
	}
}
