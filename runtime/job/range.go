package job

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/config/suggest"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// backfillRange returns the times from --from to --to, or nil if the run is no backfill.
func (j *Job) backfillRange() (*engine.Span, error) {
	o := j.Options
	switch {
	case o.From == "" && o.To == "" && (o.NoLiveJob || len(o.Complete) > 0):
		return nil, errors.New("--complete and --no-live-job are for a backfill; add --from and --to")
	case o.From == "" && o.To == "":
		return nil, nil
	case o.From == "" || o.To == "":
		return nil, errors.New("a backfill needs both --from and --to")
	case o.State != "" || o.Store != nil || len(o.Reset) > 0:
		return nil, errors.New("a backfill keeps no state, so it takes neither --state nor --reset; after a failure, run it again")
	case len(o.Tap) > 0:
		return nil, errors.New("in a backfill, --tap would print the partial windows around the range; preview it with --out SINK=-")
	}
	for _, name := range o.Complete {
		if known := j.sourceNames(); !slices.Contains(known, name) {
			return nil, fmt.Errorf("--complete %s: there is no such source\n  %s", name, suggest.Hint(name, known))
		}
	}
	from, badFrom := parseTime("--from", o.From)
	to, badTo := parseTime("--to", o.To)
	if err := errors.Join(badFrom, badTo); err != nil {
		return nil, err
	}
	if from >= to {
		return nil, fmt.Errorf("--from %s is not before --to %s", o.From, o.To)
	}
	return &engine.Span{Start: from, End: to}, nil
}

func parseTime(flag, text string) (eventtime.Time, error) {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0, fmt.Errorf("%s %s: write a date, a time and a zone, as in 2025-03-01T00:00:00Z or 2025-03-01T00:00:00+08:00", flag, text)
	}
	if t.Year() < 1700 || t.Year() > 2200 {
		return 0, fmt.Errorf("%s %s: give a year from 1700 to 2200", flag, text)
	}
	return eventtime.FromTime(t), nil
}
