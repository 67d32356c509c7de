package live

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
	"github.com/streamgen/streamgen/runtime/connector/mysql/mysqltest"
)

var (
	kills    = flag.Int("kills", 10, "how often the job is killed")
	seed     = flag.Uint64("seed", 1, "picks the orders and the moments")
	restarts = flag.Bool("restarts", false, "use private servers, and restart them too")
	port     = flag.Int("port", 29670, "the first of ten ports for those servers")
)

const (
	inPartitions  = 4
	outPartitions = 3
)

func TestKilledJobLosesAndDoublesNothing(t *testing.T) {
	t.Logf("-seed %d -kills %d", *seed, *kills)
	var private *servers
	if *restarts {
		private = startServers(t)
	}
	w := newWorld(t, kafkatest.Real(t), mysqltest.New(t), "cascade", inPartitions)
	outTopic := w.kafka.Topic(outPartitions)
	w.env = []string{"OUT_TOPIC=" + outTopic}

	m := newModel(*seed)
	ctx, calm := context.WithCancel(t.Context())
	var background sync.WaitGroup
	defer background.Wait()
	defer calm()
	background.Go(func() { feed(ctx, w, m) })
	random := rand.New(rand.NewPCG(*seed, 2))
	start := func() *process {
		interval := []string{"20ms", "300ms", "10s"}[random.IntN(3)]
		return w.run("--parallelism", strconv.Itoa(1+random.IntN(6)), "--set", "checkpoint.interval="+interval)
	}
	before := 0
	if private != nil {
		job := start() // only a job with a checkpoint waits for a server that is down
		job.until(func() string {
			if len(w.table("minutes").rows()) == 0 {
				return "no checkpoint has reached the table"
			}
			return ""
		})
		job.kill()
		before = len(w.table("minutes").rows())
		background.Go(func() { private.disturb(ctx, rand.New(rand.NewPCG(*seed, 1))) })
	}
	mended := 0
	for i := range *kills {
		job := start()
		life := []time.Duration{60, 300, 1500, 1500}[random.IntN(4)] * time.Millisecond // the shortest ends during start-up
		if private != nil && i%25 == 0 {
			life = 30 * time.Second // so that some runs outlive a server's restart
		}
		time.Sleep(time.Duration(random.Int64N(int64(life))))
		if !job.kill() {
			t.Fatalf("run %d stopped by itself:\n%s", i, job.log())
		}
		mended += strings.Count(job.log(), "ending it again")
	}
	calm()
	background.Wait()
	survived := len(w.table("minutes").rows()) - before
	t.Logf("killed runs mended %d transactions that Kafka had left open", mended)

	for partition := range inPartitions {
		w.kafka.Send(w.client, kafkatest.Records(w.topic, partition, m.last().String())...)
	}
	topic, drain := w.consume(outTopic, sumRow)
	minutes, quarters := sumsOf(m.counted, time.Minute), sumsOf(m.counted, 15*time.Minute)
	outputs := []struct {
		output
		want []string
	}{
		{w.file("minutes"), minutes}, {w.file("quarters"), quarters}, {w.late(), m.late}, {w.invalid(), m.invalid},
		{w.table("minutes"), minutes}, {w.table("quarters"), quarters}, {topic, minutes},
		{w.file("pairs"), m.pairs()}, {w.file("timed"), sumsOf(m.onTime, time.Minute)},
	}
	job := start()
	for _, o := range outputs {
		job.await(o.output, o.want...)
	}
	job.stop()
	drain()
	for _, o := range outputs {
		w.expect(o.output, o.want...)
	}
	t.Logf("%d records (%d late, %d invalid) gave %d rows, of which killed runs wrote %d", m.records, len(m.late), len(m.invalid), len(minutes), survived)
	if len(m.late) == 0 || len(m.invalid) == 0 || survived == 0 {
		t.Error("the run was too short to prove anything")
	}
}

// feed produces the model's records until ctx is done. The client is idempotent, so each is stored once and in order.
func feed(ctx context.Context, w *world, m *model) {
	client := w.kafka.Client(kgo.UnknownTopicRetries(-1))
	for ctx.Err() == nil {
		var records []*kgo.Record
		for range 40 {
			partition, value := m.next()
			records = append(records, kafkatest.Records(w.topic, partition, value)...)
		}
		if err := client.ProduceSync(w.t.Context(), records...).FirstErr(); err != nil {
			w.t.Error(err)
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// consume reads a topic's committed rows. After drain, the output has all that were written before it.
func (w *world) consume(topic string, row func(value string) string) (o output, drain func()) {
	const fence = "end"
	client := w.kafka.Client(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(100*time.Millisecond))
	var rows []string
	fences := 0
	o = output{"topic", func() []string {
		ctx, cancel := context.WithTimeout(w.t.Context(), 100*time.Millisecond)
		defer cancel()
		for record := range client.PollFetches(ctx).RecordsAll() {
			if string(record.Value) == fence {
				fences++
			} else {
				rows = append(rows, row(string(record.Value)))
			}
		}
		return rows
	}}
	return o, func() {
		for partition := range outPartitions {
			w.kafka.Produce(topic, partition, fence)
		}
		for deadline := time.Now().Add(patience); fences < outPartitions; o.rows() {
			if time.Now().After(deadline) {
				w.t.Fatal("a transaction was left open")
			}
		}
	}
}

// servers is an instance of Kafka and MySQL for one test.
type servers struct {
	t   *testing.T
	dir string
}

// startServers points the test's environment at new servers.
func startServers(t *testing.T) *servers {
	s := &servers{t, filepath.Join(os.TempDir(), filepath.Base(module)+"-servers")}
	t.Cleanup(func() {
		if s.script("stop"); t.Failed() {
			t.Log("the servers' data and logs are kept in", s.dir)
		} else {
			check(os.RemoveAll(s.dir))
		}
	})
	if s.script("start"); t.Failed() {
		t.FailNow()
	}
	for line := range strings.Lines(s.script("env")) {
		name, value, _ := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		t.Setenv(name, strings.Trim(value, "'\n"))
	}
	return s
}

func (s *servers) script(args ...string) string {
	command := exec.Command("../../scripts/servers", args...)
	command.Env = append(os.Environ(), "STREAMGEN_SERVERS_DIR="+s.dir, fmt.Sprint("STREAMGEN_SERVERS_PORT=", *port))
	output, err := command.CombinedOutput()
	if err != nil {
		s.t.Errorf("servers %v: %v\n%s", args, err, output)
	}
	return string(output)
}

// disturb restarts the servers in turn, at random moments, until ctx is done.
func (s *servers) disturb(ctx context.Context, random *rand.Rand) {
	for turn := random.IntN(2); ; turn++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Duration(2000+random.IntN(10_000)) * time.Millisecond):
			name := []string{"kafka", "mysql"}[turn%2]
			s.t.Log("restarting", name)
			s.script("restart", name)
		}
	}
}
