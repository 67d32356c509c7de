package windows

import (
	"fmt"
	"testing"
	"time"
)

func TestQuietCloseWritesEachSlidingWindowOnce(t *testing.T) {
	s := start(t, "watermark.quiet=close")
	now := s.Clock.Time.Unix()
	want := fmt.Sprintf("[%d,%d)=1 [%d,%d)=1", now-2, now+2, now, now+4)
	s.play(fmt.Sprint(now, ":1"))
	s.Wait(5 * time.Second)
	s.want("sliding", want)
	s.play(fmt.Sprint(now, ":2"))
	s.Wait(5 * time.Second)
	s.want("sliding", want)
	s.want("late", fmt.Sprint("@", now, "=2"))
}

func TestPreviewsOfSlidingAndRankedWindowsAreCorrected(t *testing.T) {
	eachBudget(t, func(s script) {
		s.play("a@11:1 b@11:2")
		s.Wait(2 * time.Second)
		s.want("slidingTable", "a[8,12)=1 a[10,14)=1 b[8,12)=2 b[10,14)=2")
		s.want("sliding", "")
		s.want("best", "a[0,60)=1 b[0,60)=2")
		s.want("ranked", "a[0,60)#2=1 b[0,60)#1=2")

		s.Restart(2)
		s.play("c@11:4 b@13:-2")
		s.Wait(2 * time.Second)
		s.want("slidingTable", "a[8,12)=1 a[10,14)=1 b[8,12)=2 b[10,14)=0 b[12,16)=-2 c[8,12)=4 c[10,14)=4")
		s.want("best", "a[0,60)=1 c[0,60)=4")

		s.play("a@14:-1 d@15:0 b@16:-1")
		s.finish()
		s.want("best", "a[0,60)=0 c[0,60)=4") // a wins the tie with d
		s.want("ranked", "c[0,60)#1=4")
	})
}

func TestEarlyWritesOnlyRowsThatChanged(t *testing.T) {
	eachBudget(t, func(s script) {
		s.play("a@25:1 b@45:2")
		s.Wait(3 * time.Second)
		const first = "a[0,40)=1 a[0,60)=1 b[0,60)=2"
		s.want("growing", first)
		s.play("b@46:4")
		s.Wait(3 * time.Second)
		s.want("growing", first+" b[0,60)=6")
	})
}

func TestTheClockEndsSessionsAndTTLsOnProcessingTime(t *testing.T) {
	eachBudget(t, func(s script) {
		now := s.Clock.Time.Unix()
		for i, pause := range []time.Duration{4, 5, 1, 6} {
			s.Partition("arrivals", 0).Add(fmt.Sprintf(`{"k":"a","n":%d}`, 1<<i))
			s.Wait(pause * time.Second)
		}
		s.want("fresh", "a=1 a=8")
		s.want("bursts", fmt.Sprintf("a[%d,%d)=3 a[%d,%d)=12", now, now+9, now+9, now+15))
	})
}
