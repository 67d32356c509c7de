package live

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

// minutesFrom returns the command line of a backfill from one minute of 1970 to another.
func minutesFrom(from, to int64, more ...string) []string {
	stamp := func(minute int64) string { return time.Unix(60*minute, 0).UTC().Format(time.RFC3339) }
	return append([]string{"run", "--from", stamp(from), "--to", stamp(to)}, more...)
}

// TestBackfillCorrectsATableBesideTheLiveJob follows docs/backfill.md.
func TestBackfillCorrectsATableBesideTheLiveJob(t *testing.T) {
	w := newSums(t, 1)
	job := w.run()
	w.send(0, "10:1 70:2 130:4 190:8 20:16 80:32")
	job.await(w.late(), orders("20:16 80:32")...)
	before := []string{"a|60|1", "a|120|2", "a|180|4"}
	job.await(w.table("minutes"), before...)
	w.db.Exec("INSERT INTO minutes (category, window_end, amount) VALUES ('bug', 60, 9), ('bug', 120, 9)")

	w.command(minutesFrom(1, 3, "--out", "minutes_table=out/preview.jsonl")...).succeeds()
	w.expect(w.file("preview"), "a|120|34", "a|180|4")
	w.command(minutesFrom(1, 4)...).refuses("still holds the range")
	w.expect(w.table("minutes"), append(before, "bug|60|9", "bug|120|9")...)

	job.until(func() string { // the job lets go of a window at its next checkpoint
		if p := w.command(append([]string{"check"}, minutesFrom(1, 3)[1:]...)...); p.status() != 0 {
			return p.log()
		}
		return ""
	})
	w.command(minutesFrom(1, 3)...).succeeds().said("sink=minutes_file", "first_window=1970-01-01T00:01:00Z/1970-01-01T00:02:00Z")
	corrected := []string{"a|60|1", "bug|60|9", "a|120|34", "a|180|4"}
	w.expect(w.table("minutes"), corrected...)
	w.expect(w.file("minutes"), before...)
	w.expect(w.offsets(), "0|6")

	job.kill()
	job = w.run()
	w.send(0, "250:0")
	corrected = append(corrected, "a|240|8")
	job.await(w.table("minutes"), corrected...)
	job.stop()
	w.command(minutesFrom(1, 5)...).refuses("still holds the range", "only up to 1970-01-01T00:04:10Z")

	w.kafka.DeleteBefore(w.topic, 0, 1)
	w.command(minutesFrom(0, 1)...).refuses("retention has cut", "--in orders=")
	check(os.WriteFile(w.path("archive.jsonl"), []byte(strings.Join(orders("10:1 70:2 20:16"), "\n")), 0o666))
	w.command(minutesFrom(0, 5, "--in", "orders=archive.jsonl")...).refuses("still holds the range")
	w.command(minutesFrom(0, 1, "--in", "orders=archive.jsonl")...).refuses("the earliest is at", "--complete orders")
	w.expect(w.table("minutes"), corrected...)
	w.command(minutesFrom(0, 1, "--in", "orders=archive.jsonl", "--complete", "orders")...).succeeds()
	w.expect(w.table("minutes"), append(corrected[2:], "a|60|17")...)
}

func TestBackfillPassesOverOnlyRecordsTooOldToMatter(t *testing.T) {
	w := newSums(t, 1)
	records := kafkatest.Records(w.topic, 0, orders("100:1 200:1 7210:2 7300:0 7220:4")...)
	for i, seconds := range []int64{100, 200, 3700, 7300, 9000} { // the third is from a clock that is an hour fast
		records[i].Timestamp = time.Unix(seconds, 0)
	}
	w.topic = w.kafka.Topic(1, "retention.ms", "-1")
	for _, record := range records {
		record.Topic = w.topic
	}
	w.kafka.Send(w.client, records...)
	w.kafka.DeleteBefore(w.topic, 0, 1)
	w.command(minutesFrom(120, 121)...).succeeds().said("no live job", "events=3")
	w.expect(w.table("minutes"), "a|7260|6")
}
