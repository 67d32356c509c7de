package model

import (
	"fmt"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

func TestBadInputStopsTheJob(t *testing.T) {
	const good, keyless = `{"key":"k","t":1}`, `{"name":"k","t":1}`
	type run struct {
		record string
		times  int
	}
	for name, c := range map[string]struct {
		input []run
		set   []string
		want  string
	}{
		"100 invalid":            {input: []run{{good, 1}, {"{", 100}}},
		"101 invalid":            {input: []run{{good, 1}, {"{", 101}}, want: "101 of the last 102 records are invalid"},
		"101 within 10,000":      {input: []run{{"{", 100}, {good, 9899}, {"{", 1}}, want: "a partition 0 offset 9999"},
		"101 within 10,001":      {input: []run{{"{", 100}, {good, 9900}, {"{", 1}}},
		"a raised limit":         {input: []run{{good, 1}, {"{", 500}}, set: []string{"sources.a.max_invalid=5%"}},
		"tombstones":             {input: []run{{good, 1}, {"", 20_000}}},
		"no valid record":        {input: []run{{"{", 3}}, want: "none of its 3 records is valid"},
		"no record":              {},
		"9,999 without the key":  {input: []run{{keyless, 9999}, {good, 1}, {keyless, 9999}}},
		"10,000 without the key": {input: []run{{good, 5}, {keyless, 10_000}}, want: `10000 records in a row, up to a partition 0 offset 10004, lack the field "key"`},
		"an overflow":            {input: []run{{`{"key":"k","n":9223372036854775807,"t":1}`, 2}}, want: "integer overflow: a sum of about 1.845e+19 does not fit int64"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TMPDIR", t.TempDir())
			w := sim.New(1)
			for _, r := range c.input {
				for range r.times {
					w.Partition("a", 0).Add(r.record)
				}
			}
			j := w.Connect(NewModelJob())
			j.Options.Bounded, j.Options.Set = true, c.set
			err := w.Run(t.Context(), j, nil)
			if got := fmt.Sprint(err); (err == nil) != (c.want == "") || !strings.Contains(got, c.want) {
				t.Errorf("got error %v, want %q", err, c.want)
			}
		})
	}
}

// The event that makes a running sum overflow waits in a checkpoint first, so it is never read again.
func TestAFailureAtAKeysOwnerNamesTheRecordToSkip(t *testing.T) {
	w := sim.New(1)
	w.Partition("a", 0).Add(`{"key":"k","n":9223372036854775807,"t":1000}`)
	w.Partition("a", 0).Add(`{"key":"k","n":1,"t":1001}`)
	held := w.Partition("b", 0)
	held.Unreachable = true
	j := w.Connect(NewModelJob())
	pass := func() error {
		run, err := j.Open(t.Context())
		if err != nil {
			return err
		}
		return w.Pass(t.Context(), run, 0)
	}
	w.Whole = true
	if err := pass(); err != nil {
		t.Fatal(err)
	}
	held.Unreachable = false
	if err := pass(); err == nil || !strings.Contains(err.Error(), "stream running: integer overflow") || !strings.Contains(err.Error(), "--skip a:0:1") {
		t.Fatalf("got %v", err)
	}
	j.Options.Skip = []string{"a:0:1"}
	if err := pass(); err != nil || strings.Count(string(w.Output["running"]), "\n") != 1 {
		t.Errorf("got %v and %s", err, w.Output["running"])
	}
}
