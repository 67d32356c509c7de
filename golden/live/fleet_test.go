package live

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
	"github.com/streamgen/streamgen/runtime/connector/mysql/mysqltest"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

// A fleet is a world for testdata/shared.yaml on three brokers. Its instances share only those and checkpoint.url.
type fleet struct {
	*world
	topics    map[string]string // by the stream that each is given
	instances []*instance
}

// An instance is a process with a state folder of its own.
type instance struct {
	*process
	state string
}

func newFleet(t *testing.T) *fleet {
	f := &fleet{world: newWorld(t, kafkatest.Replicated(t), mysqltest.New(t), "shared", inPartitions), topics: map[string]string{}}
	for _, stream := range []string{"minutes", "rest", "late"} {
		f.topics[stream] = f.kafka.Topic(outPartitions)
		f.env = append(f.env, "TOPIC_"+stream+"="+f.topics[stream])
	}
	t.Cleanup(func() {
		for i := 0; i < len(f.instances) && (t.Failed() || *showLogs); i++ {
			t.Logf("instance %d said:\n%s", i, f.instances[i].log())
		}
	})
	return f
}

func (f *fleet) start(args ...string) *instance {
	state := f.path(fmt.Sprint("machine-", len(f.instances)))
	in := &instance{f.run(append(args, "--state="+state)...), state}
	f.instances = append(f.instances, in)
	return in
}

func (f *fleet) join(args ...string) *instance { return f.start(append(args, "--cluster")...) }

func (in *instance) freeze() { check(in.command.Process.Signal(syscall.SIGSTOP)) }
func (in *instance) thaw()   { check(in.command.Process.Signal(syscall.SIGCONT)) }

func (in *instance) get(path string, use func(*http.Response) error) error {
	address, err := os.ReadFile(in.state + "/http")
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(in.t.Context(), http.MethodGet, "http://"+string(address)+path, nil)))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return use(response)
}

func (in *instance) report() (report status.Report, err error) {
	err = in.get("/status", func(r *http.Response) error { return json.NewDecoder(r.Body).Decode(&report) })
	return report, err
}

// share waits until just these instances have the shards between them, and each shard has a checkpoint from its holder.
func (f *fleet) share(instances ...*instance) {
	f.t.Helper()
	instances[0].until(func() string {
		var shards []int
		for _, in := range instances {
			report, err := in.report()
			c := report.Cluster
			switch {
			case !in.running():
				f.t.Fatalf("an instance has stopped by itself:\n%s", in.log())
			case err != nil || c == nil || c.Instances != len(instances) || len(c.Owned) == 0:
				return fmt.Sprintf("one of %d instances has %+v (%v)", len(instances), c, err)
			}
			for _, shard := range c.Owned {
				if shard.Phase == status.Running && shard.Checkpoint > 0 {
					shards = append(shards, shard.Number)
				}
			}
		}
		if slices.Sort(shards); !slices.Equal(shards, []int{0, 1, 2, 3}) {
			return fmt.Sprint("the shards that run are ", shards)
		}
		return ""
	})
}

// advances waits for new rows, which only come while every partition is being read.
func (f *fleet) advances(in *instance) {
	f.t.Helper()
	before := len(f.table("minutes").rows())
	in.until(func() string {
		if len(f.table("minutes").rows()) <= before {
			return "no new row has reached the table"
		}
		return ""
	})
}

// load feeds the model's orders until finish, which then sends those that fire every window.
func (f *fleet) load(m *model) (finish func()) {
	ctx, cancel := context.WithCancel(f.t.Context())
	var feeding sync.WaitGroup
	feeding.Go(func() { feed(ctx, f.world, m) })
	f.t.Cleanup(feeding.Wait)
	return func() {
		cancel()
		feeding.Wait()
		for partition := range inPartitions {
			f.kafka.Send(f.client, kafkatest.Records(f.topic, partition, m.last().String())...)
		}
	}
}

// ends waits for all that the model wants, stops the instances, and checks that they have written nothing else.
func (f *fleet) ends(m *model, instances ...*instance) {
	f.t.Helper()
	minutes := sumsOf(m.counted, time.Minute)
	outputs := []output{f.table("minutes"), f.table("quarters")}
	wants := [][]string{minutes, sumsOf(m.counted, 15*time.Minute)}
	var drains []func()
	for stream, want := range map[string][]string{"minutes": minutes, "rest": append(m.pairs(), sumsOf(m.onTime, time.Minute)...), "late": m.late} {
		o, drain := f.committed(stream)
		outputs, wants, drains = append(outputs, o), append(wants, want), append(drains, drain)
	}
	for i, o := range outputs {
		instances[0].await(o, wants[i]...)
	}
	for _, in := range instances {
		in.stop()
	}
	for _, drain := range drains {
		drain()
	}
	for i, o := range outputs {
		f.expect(o, wants[i]...)
	}
}

func (f *fleet) committed(stream string) (output, func()) {
	row := sumRow
	if stream == "late" {
		row = func(line string) string { return line }
	}
	o, drain := f.consume(f.topics[stream], row)
	o.name += " of " + stream
	return o, drain
}

// loseBroker kills one of the three, until restore.
func (f *fleet) loseBroker(node int) (restore func()) {
	script := func(verb string) string {
		output, err := exec.Command("../../scripts/servers", verb, fmt.Sprint("broker", node)).CombinedOutput()
		if err != nil {
			f.t.Errorf("servers %s: %v\n%s", verb, err, output)
		}
		return string(output)
	}
	if !strings.HasSuffix(script("env"), "="+f.kafka.Brokers[node-1]+"\n") {
		f.t.Fatal("scripts/servers has other brokers than the test; set STREAMGEN_SERVERS_DIR and STREAMGEN_SERVERS_PORT as they were at their start")
	}
	script("kill")
	restore = sync.OnceFunc(func() { script("start") })
	f.t.Cleanup(restore)
	return restore
}
