package live

import (
	"testing"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
	"github.com/streamgen/streamgen/runtime/connector/mysql/mysqltest"
)

// newUpdates returns a world for the job whose rows are replaced and deleted, and its topic of sessions as compaction would leave it.
func newUpdates(t *testing.T) (*world, output) {
	t.Parallel()
	w := newWorld(t, kafkatest.Real(t), mysqltest.New(t), "updates", 1)
	topic := w.kafka.Topic(2)
	w.env = []string{"SESSIONS=" + topic}
	return w, output{"topic of sessions", func() (rows []string) {
		last := map[string][]byte{}
		for _, record := range w.kafka.Committed(topic, 2) {
			last[string(record.Key)] = record.Value
		}
		for key, value := range last {
			if value != nil {
				rows = append(rows, key+" "+sumRow(string(value)))
			}
		}
		return rows
	}}
}

func TestRowsThatStopExistingAreDeleted(t *testing.T) {
	w, topic := newUpdates(t)
	totals := output{"table totals", func() []string {
		rows, _ := w.db.TryRows("SELECT COALESCE(category, 'nil'), amount FROM totals") // it may not exist yet
		return rows
	}}
	job := w.run()
	w.send(0, "0:1 50:2")
	w.kafka.Produce(w.topic, 0, order{0, "b", 5, 55_000}.String(), order{0, "c", 0, 100_000}.String())
	job.await(w.table("sessions"), "a|30|1", "a|80|2", "b|85|5")
	job.await(w.table("best"), "b|60|5", "a|60|3")
	job.await(totals, "nil|3", "b|5")
	job.kill()

	job = w.run("--parallelism=3")
	w.send(0, "25:4")
	w.kafka.Produce(w.topic, 0, order{0, "b", -5, 56_000}.String())
	job.await(w.table("sessions"), "a|80|7", "b|86|0")
	job.await(topic, `["a",80] a|80|7`, `["b",86] b|86|0`)
	job.await(w.table("best"), "a|60|7")
	job.await(totals, "nil|7")
	job.stop()
}

func TestANilKeyNeedsANullableColumn(t *testing.T) {
	w, _ := newUpdates(t)
	w.db.Exec("CREATE TABLE totals (category VARBINARY(64) NOT NULL PRIMARY KEY, amount BIGINT)")
	w.send(0, "10:1")
	w.run().refuses("totals_table", "category")
}
