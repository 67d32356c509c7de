package monitor

import (
	"fmt"

	"github.com/streamgen/streamgen/runtime/ops/status"
)

func (d *diagnosis) checkLate(s *status.Step) {
	if late, _ := d.lateShare(s); late > 0 {
		advice := "A larger bound delays every result by as much."
		if _, ok := d.boundOf(s); !ok {
			advice = "The application moves the watermark, and should hold it further back."
		}
		if s.Windowed {
			advice += " A window's lateness corrects its rows instead."
		}
		d.add(status.Warning, "late", s.Name, d.describeLate(s), advice)
	}
}

// lateShare is over the last minute, and out of the events that the step's sources gave.
func (d *diagnosis) lateShare(s *status.Step) (late int64, share float64) {
	var events int64
	for _, source := range d.sourcesOf(&s.Node) {
		if !source.Table {
			events += d.recent[&source.Node].rows
		}
	}
	late = d.recent[&s.Node].bad
	return late, float64(late) / float64(max(events, late, 1))
}

// boundOf returns the largest bound of the step's sources, if any has one.
func (d *diagnosis) boundOf(s *status.Step) (bound status.Seconds, ok bool) {
	bound = -1
	for _, source := range d.sourcesOf(&s.Node) {
		if !source.Table {
			bound = max(bound, source.Bound)
		}
	}
	return bound, bound >= 0
}

func (d *diagnosis) describeLate(s *status.Step) string {
	late, share := d.lateShare(s)
	text := fmt.Sprintf("%s came too late for %s in the last minute (%s).", count(late, "event"), s.Name, percent(share))
	if bound, ok := d.boundOf(s); ok && s.Shortfall > 0 {
		text += fmt.Sprintf(" A bound of %s would have taken 99.9%% of the late events so far; it is %s.", status.Length(roundUp((bound + s.Shortfall).Duration())), status.Length(bound.Duration()))
	}
	return text
}
