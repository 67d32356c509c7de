package clock

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/golden/internal/sim"
	"github.com/streamgen/streamgen/runtime/engine"
)

func found(t *testing.T, partitions, shards int, set ...string) (*script, *sim.Fleet) {
	s := start(t, partitions, set...)
	s.Whole = true
	return s, s.Found(shards)
}

func TestSilenceIsPreviewedOnceEveryShardIsQuiet(t *testing.T) {
	s, f := found(t, 3, 4)
	s.Send(2, "10:1")
	for range 6 {
		s.Send(1, "20:2")
		f.Wait(time.Second)
	}
	s.want("table", "")
	f.Wait(2 * time.Second)
	s.want("table", "0=13")
	s.want("file", "")

	s.Send(0, "700:4 1300:0")
	f.Wait(3 * time.Second)
	s.want("file", "0=13 660=4")
	s.want("late", "")
}

func TestTheFirstProducerBackGivesOtherShardsTime(t *testing.T) {
	for _, moves := range []bool{false, true} {
		s, f := found(t, 3, 3)
		s.Send(0, "10:1")
		s.Send(1, "10:2")
		f.Wait(5 * time.Second)
		if s.Send(0, "20:4 500:0"); moves { // before its next tick
			if run := f.Shard(0); run.Settle(t.Context()) != nil || run.Checkpoint(t.Context()) != nil {
				t.Fatal("the last checkpoint has failed")
			}
			f.Kill(0)
			f.Wait(300 * time.Millisecond)
			f.Restart(0)
		}
		f.Wait(time.Second)
		s.Send(1, "30:8 500:0")
		f.Wait(3 * time.Second)
		s.want("file", "0=15")
		s.want("late", "")
	}
}

func TestTheBacklogOfAShardWithNoHolderIsNotLate(t *testing.T) {
	s, f := found(t, 2, 3, "watermark.quiet=close")
	now := s.Clock.Time.Unix()
	s.Send(0, fmt.Sprint(now, ":1"))
	f.Wait(5 * time.Second)
	f.Kill(1)
	s.Send(1, fmt.Sprint(now+10, ":2"))
	s.Clock.Time = s.Clock.Time.Add(5 * time.Minute)
	f.Wait(time.Second)
	s.want("file", "")
	f.Restart(1)
	f.Wait(3 * time.Second)
	s.want("file", fmt.Sprint(now, "=3"))
	s.want("late", "")
}

func TestProctimeInACluster(t *testing.T) {
	s, f := found(t, 1, 3)
	now := s.Clock.Time.Unix()
	s.Partition("arrivals", 0).Add(`{"n":1}`)
	f.Wait(time.Second)
	s.Clock.Time = s.Clock.Time.Add(time.Minute)
	f.Wait(time.Second)
	s.want("arrived", fmt.Sprint(now, "=1"))
}

func TestAlignmentPausesAShardThatIsAhead(t *testing.T) {
	s, f := found(t, 2, 2, "sources.events.watermark.alignment.group=all", "sources.events.watermark.alignment.max_drift=30s", "watermark.idle_timeout=1h")
	for _, step := range []struct {
		partition int
		event     string
		read      int
	}{{0, "10:1", 0}, {1, "100:2", 1}, {1, "110:4", 1}, {0, "70:0", 2}} {
		s.Send(step.partition, step.event)
		if f.Wait(time.Second); s.Partition("events", 1).Read != step.read {
			t.Fatalf("after %s, the shard has read %d records, want %d", step.event, s.Partition("events", 1).Read, step.read)
		}
	}
}

func TestANewPartitionCannotGoToAShardThatHadNone(t *testing.T) {
	s, f := found(t, 1, 2)
	s.Send(0, "10:1 70:2")
	f.Wait(time.Second)
	s.Send(1, "20:4 80:8 130:0")
	for _, err := range []error{f.Pass(time.Second), f.Take(1)} {
		if err == nil || !strings.Contains(err.Error(), "once without --cluster") {
			t.Errorf("got %v", err)
		}
	}
	f.Dissolve()
	s.Send(0, "130:0")
	s.Wait(time.Second)
	s.want("file", "0=1 60=10")
	s.want("late", "20=4")
}

func TestAStreamThatIsResetIgnoresItsOldLetters(t *testing.T) {
	s, f := found(t, 3, 3)
	for away := range 3 { // so that the owner of the key has some unread
		f.Kill(away)
		s.Send((away+1)%3, fmt.Sprint(10+away, ":1"))
		f.Wait(300 * time.Millisecond)
		f.Restart(away)
	}
	f.KillAll()
	s.Job.Graph.Steps[0].Layout, s.Job.Options.Reset = "changed", []string{"minutes"}
	f.Restart(0, 1, 2)
	for partition := range 3 {
		s.Send(partition, "20:2 70:4 130:0")
	}
	f.Wait(time.Second)
	s.want("file", "60=12") // the first window would be partial
}

// It would stop reading, and so stop trimming, its part of the internal topic.
func TestALiveShardWithNothingToDoHasNotFinished(t *testing.T) {
	s := sim.NewScript(t, NewClockJob())
	s.Job.Graph.Steps, s.Job.Graph.Sinks, s.Job.Graph.Wire = nil, nil, func(*engine.Worker) {}
	f := s.Found(2)
	if f.Wait(time.Second); f.Shard(1).Finished() {
		t.Error("the shard that has no partitions has finished")
	}
}
