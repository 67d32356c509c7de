package kafka

import (
	"fmt"
	"testing"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

func TestClosedTimesLeaveAMarkReadableAndSmall(t *testing.T) {
	times := closedTimes{}
	for i := range 500 {
		times[sinkHash(fmt.Sprint("sink", i))] = eventtime.Min + eventtime.Time(1+i)
	}
	want := mark{state: "id", checkpoint: 7, holder: "ab", since: 1, beat: 2}
	text := want.String() + times.String()
	var got mark
	if _, err := fmt.Sscanf(text, markFormat, &got.state, &got.checkpoint, &got.holder, &got.since, &got.beat); err != nil || got != want || len(text) > 4000 {
		t.Errorf("a release that knows only the mark reads %v from %d bytes: %v", got, len(text), err)
	}
	read, ok := parseClosed(text)
	if !ok || read.of("sink3") != eventtime.Min+4 || read.of("sink499") != eventtime.Min+1 {
		t.Errorf("read %v and %v", int64(read.of("sink3")), int64(read.of("sink499")))
	}
	if _, ok := parseClosed(want.String()); ok {
		t.Error("a mark with no times was taken to have them")
	}
}
