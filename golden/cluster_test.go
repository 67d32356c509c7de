package golden

import (
	"bytes"
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
)

var clusterCases = flag.String("cluster-cases", "", "run the conformance cases in the folders that match this `glob` on 1, 2 and 3 instances")

// everyStep are cases that have every kind of step between them.
var everyStep = []string{
	"asof_join", "batch_backfill", "cumulative", "dedup_then_window", "flatten", "outer_joins",
	"running_totals", "sessions", "sliding_lateness", "top_n", "union",
}

var fileConnector = regexp.MustCompile(`file: \{path: "?(in|out)/([^"}]+)"?\}`)

// A topicCase is a case with a topic in place of each file connector.
type topicCase struct {
	conformanceCase
	in, out map[string]string // from the variable that names a topic to the files that it stands for
}

func onKafka(c conformanceCase) topicCase {
	k := topicCase{c, map[string]string{}, map[string]string{}}
	spec := fileConnector.ReplaceAllStringFunc(string(c.read("job.yaml")), func(connector string) string {
		match, variable := fileConnector.FindStringSubmatch(connector), fmt.Sprint("TOPIC", len(k.in)+len(k.out))
		if match[1] == "in" {
			k.in[variable] = match[2]
			return fmt.Sprintf(`kafka: {brokers: "${BROKERS}", topic: "${%s}", group: "${GROUP}-%[1]s"}`, variable)
		}
		k.out[variable] = match[2]
		return fmt.Sprintf(`kafka: {brokers: "${BROKERS}", topic: "${%s}"}`, variable)
	})
	check(os.WriteFile(c.path("job.yaml"), []byte(spec), 0o666))
	return k
}

func TestConformanceInACluster(t *testing.T) {
	t.Parallel()
	kafkatest.Replicated(t)
	folders := must(filepath.Glob(*clusterCases))
	if *clusterCases == "" {
		for _, name := range everyStep {
			folders = append(folders, filepath.Join(casesDir, name))
		}
	}
	module := newModule(t)
	var cases []topicCase
	var packages []conformanceCase
	for _, from := range folders {
		c := copyCase(module, from, filepath.Base(from))
		cases, packages = append(cases, onKafka(c)), append(packages, c)
	}
	binary := buildCases(t, module, packages)

	// The runs mostly wait, so more of them go side by side than t.Parallel would allow.
	var runs sync.WaitGroup
	room := make(chan struct{}, 6)
	for i, c := range cases {
		for instances := 1; instances <= 3; instances++ {
			if *clusterCases == "" && instances != 3-i%3 {
				continue
			}
			room <- struct{}{}
			runs.Go(func() {
				defer func() { <-room }()
				t.Run(fmt.Sprint(c.name, "/", instances), func(t *testing.T) { c.run(t, binary, instances) })
			})
		}
	}
	runs.Wait()
}

func (c topicCase) run(t *testing.T, binary string, instances int) {
	kafka, dir := kafkatest.Replicated(t), t.TempDir()
	env, topics := []string{"BROKERS=" + strings.Join(kafka.Brokers, ","), "GROUP=test-" + rand.Text()}, map[string]string{}
	for variable, pattern := range c.in {
		env = append(env, variable+"="+load(kafka, must(filepath.Glob(c.path("in/"+pattern)))))
	}
	for variable, name := range c.out {
		topics[name] = kafka.Topic(1)
		env = append(env, variable+"="+topics[name])
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	args := append([]string{c.name, "run", "--cluster", "--bounded", "--state=state", "--set=checkpoint.url=shared", "--set=cluster.shards=3"}, c.Args...)
	logs := make([][]byte, instances)
	var running sync.WaitGroup
	for i := range instances {
		cmd := command(ctx, t, dir, binary, args...)
		cmd.Env, cmd.Cancel = append(cmd.Env, env...), func() error { return cmd.Process.Signal(syscall.SIGQUIT) } // for the stacks
		running.Go(func() {
			var err error
			if logs[i], err = cmd.CombinedOutput(); err != nil {
				t.Errorf("instance %d: %v\n%s", i, err, logs[i])
			}
		})
	}
	if running.Wait(); t.Failed() {
		return
	}
	log := bytes.Join(logs, []byte("\n"))
	if t.Logf("%s", log); !bytes.Contains(log, fmt.Append(nil, "instances=", instances)) {
		t.Error("the instances never shared the job")
	}
	for name, topic := range topics {
		c.expect(t, name, standing(kafka.Committed(topic, 1)))
	}
}

// load returns a topic that has each file as a partition.
func load(kafka *kafkatest.Cluster, files []string) string {
	topic := kafka.Topic(len(files))
	for partition, file := range files {
		lines := strings.Split(string(must(os.ReadFile(file))), "\n")
		kafka.Produce(topic, partition, slices.DeleteFunc(lines, func(line string) bool { return line == "" })...)
	}
	return topic
}

// standing returns as lines the records that no tombstone has deleted.
func standing(records []*kgo.Record) (lines []byte) {
	deleted := map[string]int{}
	for i, r := range records {
		if r.Value == nil {
			deleted[string(r.Key)] = i
		}
	}
	for i, r := range records {
		if r.Value != nil && i >= deleted[string(r.Key)] {
			lines = append(append(lines, r.Value...), '\n')
		}
	}
	return lines
}
