package clock

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestSilenceIsPreviewedToDatabasesOnly(t *testing.T) {
	s := start(t, 4)
	s.Send(2, "10:1")
	s.Wait(time.Second)
	s.want("table", "")
	s.Wait(2 * time.Second)
	s.want("table", "0=1")
	s.want("small", "0=1")

	s.Restart(3)
	s.Send(0, "20:2")
	s.Wait(3 * time.Second)
	s.want("table", "0=3")
	s.want("small", "") // the row no longer passes its filter
	s.want("tens", "")
	s.want("file", "")
	s.want("late", "")

	s.Send(1, "700:4 1300:0")
	s.Wait(3 * time.Second)
	s.want("file", "0=3 660=4")
	s.want("tens", "0=3 600=4")
}

func TestAPreviewWaitsForTheWindowsEndByTheClock(t *testing.T) {
	s := start(t, 1)
	now := s.Clock.Time.Unix()
	s.Send(0, fmt.Sprint(now, ":1"))
	s.Wait(59 * time.Second)
	s.want("table", "")
	s.Wait(time.Second)
	s.want("table", fmt.Sprint(now, "=1"))
}

func TestQuietCloseLetsTheClockCloseWindows(t *testing.T) {
	s := start(t, 2, "watermark.quiet=close")
	now := s.Clock.Time.Unix()
	s.Send(0, fmt.Sprint(now, ":1"))
	s.Wait(61 * time.Second)
	s.want("file", fmt.Sprint(now, "=1"))

	s.Clock.Time = s.Clock.Time.Add(-time.Minute) // the watermark does not follow the clock back
	s.Restart(1)
	s.Send(1, fmt.Sprint(now, ":2"))
	s.Wait(5 * time.Second)
	s.want("late", fmt.Sprint(now, "=2"))
	s.want("file", fmt.Sprint(now, "=1"))
}

func TestEmptyPartitionsStopHoldingWindowsBack(t *testing.T) {
	s := start(t, 3)
	s.Send(0, "10:1 70:2")
	for range 6 {
		s.Send(0, "130:0")
		s.Wait(500 * time.Millisecond)
	}
	s.Send(1, "20:8")
	s.Wait(time.Second)
	s.want("file", "0=1 60=2")
	s.want("late", "20=8")
}

func TestUnreachableIsNotIdle(t *testing.T) {
	s := start(t, 2)
	held := s.Partition("events", 0)
	held.Unreachable = true
	s.Send(0, "10:1 100:2 110:4")
	s.Send(1, "20:8 5000:16")
	s.Wait(time.Minute)
	s.want("table", "")
	held.Unreachable = false
	held.Wake()
	s.Wait(3 * time.Second)
	s.want("file", "0=9 60=6")
	s.want("late", "")
}

func TestTheFirstProducerBackGivesTheOthersTime(t *testing.T) {
	s := start(t, 2)
	s.Send(0, "10:1")
	s.Send(1, "10:2")
	s.Wait(time.Minute)
	s.Send(0, "20:4 500:0")
	s.Wait(1500 * time.Millisecond)
	s.Send(1, "30:8 500:0")
	s.Wait(time.Second)
	s.want("file", "0=15")
	s.want("late", "")
}

func TestAlignmentPausesAPartitionThatIsAhead(t *testing.T) {
	s := start(t, 2, "watermark.alignment.group=all", "watermark.alignment.max_drift=30s", "watermark.idle_timeout=1h")
	s.Partition("arrivals", 0).Add("{}") // so that it is not the slowest
	s.Send(0, "10:1")
	s.Send(1, "100:2")
	s.Wait(time.Second)
	s.Send(1, "110:4")
	s.Wait(time.Second)
	if read := s.Partition("events", 1).Read; read != 1 {
		t.Errorf("read %d records of the partition that is ahead, want 1", read)
	}
	s.Send(0, "70:0")
	s.Wait(time.Second)
	if read := s.Partition("events", 1).Read; read != 2 {
		t.Errorf("read %d records once the other had caught up, want 2", read)
	}
}

func TestAWrongClockMakesNothingElseLate(t *testing.T) {
	s := start(t, 1, "watermark.bound=10s")
	now, p := s.Clock.Time.Unix(), s.Partition("events", 0)
	s.Send(0, fmt.Sprintf("%d:1 4070908800:2 %d:4 %d:16 %[1]d:8", now, now+1800, now+8*3600))
	for i := range p.Records {
		p.Records[i].Timestamp = now * 1000
	}
	p.Records[3].Timestamp += 8 * 3600 * 1000 // its producer's clock stamps the record too
	s.Wait(31 * time.Minute)
	s.want("table", fmt.Sprintf("%d=9 %d=4", now, now+1800))
	s.want("late", "")
	s.wantLog("8h0m0s ahead of this machine's clock")
	if n := strings.Count(string(s.Output["invalid"]), "\n"); n != 2 {
		t.Errorf("%d invalid records, want 2", n)
	}
}

func TestProctime(t *testing.T) {
	s := start(t, 1)
	now, p := s.Clock.Time.Unix(), s.Partition("arrivals", 0)
	p.Add(`{"n":1}`)
	s.Wait(30 * time.Second)
	s.Restart(2)
	p.Add(`{"n":2}`)
	s.Wait(31 * time.Second)
	s.want("arrived", fmt.Sprint(now, "=3"))
}

func TestAnAddedPartitionBeginsAtTheWatermark(t *testing.T) {
	s := start(t, 1)
	s.Send(0, "10:1 70:2")
	s.Wait(time.Second)
	s.Send(1, "20:4 80:8 130:0")
	s.Send(0, "130:0")
	s.Wait(time.Second)
	s.want("file", "0=1 60=10")
	s.want("late", "20=4")
}

func TestAPartitionThatEndsEarlyDoesNotLetWindowsPileUp(t *testing.T) {
	s := start(t, 2)
	s.Whole = true
	const events = 200_000 // each in a window of its own
	s.Send(0, "0:1")
	p := s.Partition("events", 1)
	for i := range events {
		p.Add(fmt.Sprintf(`{"t":%d,"n":1}`, 60*i))
	}
	if s.Wait(time.Second); p.Read == events {
		t.Error("read everything while the other partition held every window open")
	}
	for range 50 {
		s.Wait(200 * time.Millisecond)
	}
	if p.Read < events {
		t.Errorf("read only %d records, although the other partition is idle", p.Read)
	}
}
