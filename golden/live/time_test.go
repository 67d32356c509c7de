package live

import (
	"fmt"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

const soonIdle = "--set=sources.orders.watermark.idle_timeout=1s"

func TestLoneEventIsPreviewedAndCorrected(t *testing.T) {
	w := newSums(t, 4)
	job := w.run(soonIdle)
	w.send(0, "10:1")
	job.await(w.table("minutes"), "a|60|1")
	w.send(0, "20:2")
	job.await(w.table("minutes"), "a|60|3")
	job.stop()
	w.expect(w.late())
	w.expect(w.file("minutes"))
}

func TestEmptyPartitionsStopHoldingWindows(t *testing.T) {
	w := newSums(t, 3)
	w.send(0, "10:1 70:2")
	job := w.run(soonIdle, "--parallelism=8")
	rows := []string{"a|60|1", "a|120|2"}
	job.until(func() string {
		w.send(0, "130:0")
		return w.file("minutes").differs(rows)
	})
	w.send(1, "20:8")
	job.await(w.late(), orders("20:8")...)
	w.send(0, "190:0")
	rows = append(rows, "a|180|0")
	job.await(w.file("minutes"), rows...)
	job.await(w.table("minutes"), append(rows, "a|240|0")...) // the last is a preview
}

func TestTimeFromAWrongClockMakesNothingLate(t *testing.T) {
	w := newSums(t, 1)
	now := time.Now().Unix()
	w.send(0, fmt.Sprintf("%d:1 4070908800:2 %d:4 %[1]d:8", now, now+1800))
	w.run("--bounded", "--set=sources.orders.watermark.bound=1m", "--out=minutes_table=out/table.jsonl").succeeds()
	w.expect(w.file("table"), fmt.Sprintf("a|%d|9", windowEnd(now, 60)), fmt.Sprintf("a|%d|4", windowEnd(now+1800, 60)))
	w.expect(w.invalid(), "0|1")
	w.expect(w.late())
}

func TestProducerEightHoursFastIsNamedAndMakesNothingLate(t *testing.T) {
	w := newSums(t, 1)
	job := w.run()
	start, fast := time.Now().Add(-10*time.Minute).Truncate(time.Minute).Unix(), time.Now().Add(8*time.Hour)
	w.send(0, fmt.Sprintf("%d:1", start))
	record := kafkatest.Records(w.topic, 0, orders(fmt.Sprintf("%d:2", fast.Unix()))...)[0]
	record.Timestamp = fast
	w.kafka.Send(w.client, record)
	w.send(0, fmt.Sprintf("%d:4 %d:0", start+1, start+60))
	job.await(w.table("minutes"), fmt.Sprintf("a|%d|5", start+60))
	job.stop().said("max_future", "ahead")
	w.expect(w.invalid(), "0|1")
	w.expect(w.late())
}

func TestAbortedRecordsAreNeverRead(t *testing.T) {
	w := newSums(t, 1)
	job := w.run()
	for i, script := range []string{"10:1", "500:2", "20:4 70:0"} {
		w.kafka.Begin(kafkatest.Records(w.topic, 0, orders(script)...)...)(i != 1)
	}
	job.await(w.table("minutes"), "a|60|5")
	job.await(w.offsets(), "0|7") // no lag, though the topic ends in a transaction's marker
	job.stop().said("events=3")
	w.expect(w.late())
	w.expect(w.invalid())
}

func TestAddedPartitionIsReadFromItsStart(t *testing.T) {
	w := newSums(t, 1)
	job := w.run()
	w.send(0, "10:1 70:2")
	job.await(w.table("minutes"), "a|60|1")
	w.kafka.Grow(w.topic, 2)
	w.client = w.kafka.Client()
	w.send(1, "20:4 80:8 130:0")
	job.await(w.late(), orders("20:4")...)
	w.send(0, "130:0")
	job.await(w.table("minutes"), "a|60|1", "a|120|10")
	job.await(w.offsets(), "0|3", "1|3")
}
