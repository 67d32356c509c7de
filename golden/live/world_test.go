package live

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
	"github.com/streamgen/streamgen/runtime/connector/mysql/mysqltest"
)

// A world is a job with a topic, a group, a database and a folder of its own.
type world struct {
	t            testing.TB
	kafka        *kafkatest.Cluster
	client       *kgo.Client
	db           *mysqltest.Database
	binary, dir  string
	topic, group string
	env          []string
}

func newWorld(t testing.TB, kafka *kafkatest.Cluster, db *mysqltest.Database, spec string, partitions int) *world {
	w := &world{t: t, kafka: kafka, client: kafka.Client(), db: db, binary: build(t, spec), dir: t.TempDir()}
	w.topic = kafka.Topic(partitions, "message.timestamp.after.max.ms", "86400000")
	w.group = w.topic + "-group"
	return w
}

// newSums returns a world for the job that sums orders by minute.
func newSums(t *testing.T, partitions int) *world {
	t.Parallel()
	return newWorld(t, kafkatest.Real(t), mysqltest.New(t), "sums", partitions)
}

func (w *world) command(args ...string) *process {
	command := exec.Command(w.binary, args...)
	command.Dir = w.dir
	command.Env = append(os.Environ(), "BROKERS="+strings.Join(w.kafka.Brokers, ","), "TOPIC="+w.topic, "GROUP="+w.group, "DSN="+w.db.DSN)
	command.Env = append(command.Env, w.env...)
	return spawn(w.t, command)
}

func (w *world) run(args ...string) *process {
	return w.command(append([]string{"run", "--http", "127.0.0.1:0"}, args...)...)
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

type order struct {
	ID       int    `json:"id"`
	Category string `json:"category"`
	Amount   int64  `json:"amount"`
	Time     int64  `json:"time"`
}

func (o order) String() string { return string(must(json.Marshal(o))) }

// orders turns "70:2 80:4" into orders of category a: one of 2 at 70 s, and one of 4 at 80 s.
func orders(script string) (lines []string) {
	for event := range strings.FieldsSeq(script) {
		seconds, amount, _ := strings.Cut(event, ":")
		lines = append(lines, order{0, "a", must(strconv.ParseInt(amount, 10, 64)), 1000 * must(strconv.ParseInt(seconds, 10, 64))}.String())
	}
	return lines
}

func (w *world) send(partition int, script string) {
	w.t.Helper()
	w.kafka.Send(w.client, kafkatest.Records(w.topic, partition, orders(script)...)...)
}

// An output yields rows: a sum as category|window end|amount, an invalid record as partition|offset, a late order as JSON.
type output struct {
	name string
	rows func() []string
}

func (w *world) table(name string) output {
	return output{"table " + name, func() []string {
		rows, _ := w.db.TryRows("SELECT category, window_end, amount FROM " + name) // it may not exist yet
		return rows
	}}
}

func (w *world) lines(name string, row func(line string) string) output {
	return output{"file " + name, func() (rows []string) {
		content, _ := os.ReadFile(w.path("out/" + name + ".jsonl")) // it may not exist yet
		for line := range strings.Lines(string(content)) {
			rows = append(rows, row(line))
		}
		return rows
	}}
}

func (w *world) file(name string) output { return w.lines(name, sumRow) }

func (w *world) late() output {
	return w.lines("late", func(line string) string { return strings.TrimSuffix(line, "\n") })
}

func (w *world) invalid() output {
	return w.lines("invalid", func(line string) string {
		var record struct{ Partition, Offset json.RawMessage }
		if json.Unmarshal([]byte(line), &record) != nil {
			return line
		}
		return fmt.Sprintf("%s|%s", record.Partition, record.Offset)
	})
}

func sumRow(line string) string {
	var sum struct {
		Category          string
		WindowEnd, Amount int64
	}
	if json.Unmarshal([]byte(line), &sum) != nil {
		return line
	}
	return fmt.Sprintf("%s|%d|%d", sum.Category, sum.WindowEnd, sum.Amount)
}

// offsets yields the group's committed offsets as partition|offset.
func (w *world) offsets() output {
	return output{"group offsets", func() (rows []string) {
		request := kmsg.NewPtrOffsetFetchRequest()
		request.Group = w.group
		response, err := request.RequestWith(w.t.Context(), w.client)
		if err != nil {
			return []string{err.Error()}
		}
		for _, topic := range response.Topics {
			for _, p := range topic.Partitions {
				rows = append(rows, fmt.Sprintf("%d|%d", p.Partition, p.Offset))
			}
		}
		return rows
	}}
}

// differs says how the output differs from the rows, in any order. It is too large for a diff of it all.
func (o output) differs(want []string) string {
	surplus := map[string]int{}
	for _, row := range o.rows() {
		surplus[row]++
	}
	for _, row := range want {
		surplus[row]--
	}
	var extra, missing []string
	for row, n := range surplus {
		if n > 0 {
			extra = append(extra, row)
		} else if n < 0 {
			missing = append(missing, row)
		}
	}
	if extra == nil && missing == nil {
		return ""
	}
	some := func(rows []string) []string { return slices.Sorted(slices.Values(rows))[:min(len(rows), 10)] }
	return fmt.Sprintf("%s: of %d rows, %d are missing %q, and %d are wrong or doubled %q", o.name, len(want), len(missing), some(missing), len(extra), some(extra))
}

// await waits until the output is just these rows.
func (p *process) await(o output, rows ...string) {
	p.t.Helper()
	p.until(func() string { return o.differs(rows) })
}

// expect checks that the output is just these rows.
func (w *world) expect(o output, rows ...string) {
	w.t.Helper()
	if problem := o.differs(rows); problem != "" {
		w.t.Error(problem)
	}
}
