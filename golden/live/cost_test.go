package live

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
	"github.com/streamgen/streamgen/runtime/connector/mysql/mysqltest"
)

var (
	costEvents     = flag.Int("events", 10_000_000, "how many orders a cluster's cost is measured on")
	costCategories = flag.Int("categories", 100, "how many keys they have")
	costPartitions = flag.Int("partitions", 6, "how many partitions they are in")
)

const (
	ordersASecond = 100_000
	ordersATick   = ordersASecond / 100
)

// BenchmarkClusterCost runs examples/order_stats from Kafka to MySQL as a plain run, one instance and three.
// First all of them follow a steady feed, side by side. Then each in turn reads the same orders as a backlog.
// The CPU is that of whole processes, without the servers'.
func BenchmarkClusterCost(b *testing.B) {
	kafka, binary := kafkatest.Replicated(b), filepath.Join(b.TempDir(), "order_stats")
	spawn(b, exec.Command("go", "build", "-o", binary, "../../examples/order_stats")).succeeds()
	for b.Loop() {
		topic := kafka.Topic(*costPartitions)
		var steady []*contender
		for _, instances := range []int{0, 1, 3} {
			steady = append(steady, contend(b, kafka, binary, topic, instances))
		}
		want := feedSteadily(kafka, topic)
		for _, c := range steady {
			c.processes[0].await(c.stats(), want...)
			for _, p := range c.processes {
				p.stop()
			}
			c.report("steady")
		}
		for _, instances := range []int{0, 1, 3} {
			c := contend(b, kafka, binary, topic, instances, "--bounded")
			for _, p := range c.processes {
				<-p.exited
				p.succeeds()
			}
			c.expect(c.stats(), want...)
			c.report("backlog")
		}
	}
}

// A contender is one way to run the job.
type contender struct {
	*world
	b         *testing.B
	instances int // 0 for a plain run
	processes []*process
}

func contend(b *testing.B, kafka *kafkatest.Cluster, binary, topic string, instances int, args ...string) *contender {
	w := &world{t: b, kafka: kafka, client: kafka.Client(), db: mysqltest.New(b), binary: binary, dir: b.TempDir(), topic: topic}
	w.env = []string{"KAFKA_BROKERS=" + strings.Join(kafka.Brokers, ","), "MYSQL_DSN=" + w.db.DSN}
	args = append(args, "--set=checkpoint.url=shared", "--set=sources.orders.kafka.topic="+topic, "--set=sources.orders.kafka.group=test-"+rand.Text())
	if instances > 0 {
		args = append(args, "--cluster")
	}
	c := &contender{world: w, b: b, instances: instances}
	for i := range max(1, instances) {
		c.processes = append(c.processes, w.run(append(args, fmt.Sprint("--state=machine-", i))...))
	}
	return c
}

func (c *contender) stats() output {
	return output{"table", func() []string {
		rows, _ := c.db.TryRows("SELECT category, window_end, CAST(amount AS SIGNED) FROM category_order_stats") // it may not exist yet
		return rows
	}}
}

func (c *contender) report(feed string) {
	var cpu time.Duration
	for _, p := range c.processes {
		cpu += p.command.ProcessState.UserTime() + p.command.ProcessState.SystemTime()
	}
	if c.instances == 0 {
		c.b.ReportMetric(cpu.Seconds(), feed+"-plain-cpu-s")
		return
	}
	var charter struct{ ID string }
	check(json.Unmarshal(must(os.ReadFile(c.path("shared/cluster.json"))), &charter))
	c.b.ReportMetric(cpu.Seconds(), fmt.Sprintf("%s-%d-cpu-s", feed, c.instances))
	c.b.ReportMetric(100*c.bytesOf(charter.ID)/c.bytesOf(c.topic), fmt.Sprintf("%s-%d-internal-%%", feed, c.instances))
}

// bytesOf is the disk that the topic whose name ends so takes on all brokers. Trimming frees none below a segment of 64 MiB.
func (w *world) bytesOf(suffix string) (size float64) {
	for _, dir := range must(kmsg.NewPtrDescribeLogDirsRequest().RequestWith(w.t.Context(), w.client)).Dirs {
		for _, topic := range dir.Topics {
			for _, p := range topic.Partitions {
				if strings.HasSuffix(topic.Topic, suffix) {
					size += float64(p.Size)
				}
			}
		}
	}
	return size
}

// feedSteadily sends uncompressed orders in real time, then one to each partition that fires their windows, and returns the rows.
func feedSteadily(kafka *kafkatest.Cluster, topic string) (rows []string) {
	client, began := kafka.Client(kgo.ProducerLinger(5*time.Millisecond)), time.Now()
	origin, sums := began.Add(-time.Hour).UnixMilli(), map[[2]int64]int{}
	record := func(i int, at int64, isTest bool) *kgo.Record {
		category, amount := i/7%*costCategories, 1+i%500
		if !isTest {
			sums[[2]int64{int64(category), windowEnd(at, minute)}] += amount
		}
		return &kgo.Record{Topic: topic, Partition: int32(i % *costPartitions), Value: fmt.Appendf(nil,
			`{"orderId":"o%09d","category":"category-%d","amount":%d.0,"eventTime":%d,"isTest":%t}`, i, category, amount, at, isTest)}
	}
	var records []*kgo.Record
	for i := range *costEvents {
		due := time.Duration(i) * time.Second / ordersASecond
		if records = append(records, record(i, origin+due.Milliseconds(), i%53 == 0)); len(records) == ordersATick {
			time.Sleep(time.Until(began.Add(due)))
			for _, r := range records {
				client.Produce(context.Background(), r, func(_ *kgo.Record, err error) { check(err) })
			}
			records = records[:0]
		}
	}
	for partition := range *costPartitions {
		records = append(records, record(partition, time.Now().UnixMilli(), true))
	}
	kafka.Send(client, records...)
	for key, amount := range sums {
		rows = append(rows, fmt.Sprintf("category-%d|%d|%d", key[0], key[1], amount))
	}
	return rows
}
