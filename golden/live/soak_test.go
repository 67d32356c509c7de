package live

import (
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/connector/kafka/kafkatest"
	"github.com/streamgen/streamgen/runtime/connector/mysql/mysqltest"
)

var soak = flag.Duration("soak", 0, "how long TestSoak runs, at least 10m; without it, it does not")

// TestSoak feeds windows, a join and a process 2,000 events a second with ever-new keys, at sixty times the pace of the clock.
// The job spills, and copies its checkpoints to a url. All that it uses must level off.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("give -soak 30m -timeout 0")
	}
	const partitions, perTick, tick, samples, pace = 4, 50, 100 * time.Millisecond, 30, 60
	w := newWorld(t, kafkatest.Real(t), mysqltest.New(t), "cascade", partitions)
	w.env = append(w.env, "OUT_TOPIC="+w.kafka.Topic(1))
	job := w.run("--set=checkpoint.url=copies", "--set=state.memory=2MiB")
	random, began, id, total := rand.New(rand.NewPCG(1, 0)), time.Now(), 0, int64(0)
	used := map[string][]float64{}
	for step, every := 1, int(*soak/tick/samples); step <= every*samples && job.running(); step++ {
		now := int64(step) * pace * tick.Milliseconds()
		for partition := range partitions {
			var lines []string
			for range perTick {
				id, total = id+1, total+7
				lines = append(lines, order{id, fmt.Sprint("c", id/100+random.IntN(20)), 7, now - random.Int64N(5000)}.String())
			}
			w.kafka.Send(w.client, kafkatest.Records(w.topic, partition, lines...)...)
		}
		if step%every == 0 {
			for name, value := range w.usage(".streamgen/cascade") {
				used[name] = append(used[name], value)
			}
		}
		time.Sleep(time.Until(began.Add(time.Duration(step) * tick)))
	}
	for partition := range partitions {
		w.send(partition, fmt.Sprint(int(soak.Seconds())*pace+3600, ":0"))
	}
	job.await(output{"the total", func() []string { rows, _ := w.db.TryRows("SELECT SUM(amount) FROM minutes"); return rows }}, fmt.Sprint(total))
	job.stop().said("outgrown")
	for _, name := range slices.Sorted(maps.Keys(used)) {
		values := used[name]
		earlier, last := slices.Max(values[:samples*2/3]), slices.Min(values[samples*2/3:])
		if t.Logf("%s: %.0f", name, values); last > earlier*1.1 {
			t.Errorf("%s never falls below %.0f in the last third, and was at most %.0f before", name, last, earlier)
		}
	}
}

// usage returns what the running job takes of the machine.
func (w *world) usage(stateDir string) map[string]float64 {
	response := must(http.Get("http://" + string(must(os.ReadFile(w.path(stateDir+"/http")))) + "/metrics"))
	defer response.Body.Close()
	used, gauges := map[string]float64{}, regexp.MustCompile(`(?m)^(go_goroutines|process_open_fds|process_resident_memory_bytes)\S* (\S+)$`)
	for _, match := range gauges.FindAllStringSubmatch(string(must(io.ReadAll(response.Body))), -1) {
		used[match[1]] = must(strconv.ParseFloat(match[2], 64))
	}
	if len(used) != 3 {
		w.t.Fatalf("the metrics give only %v", used)
	}
	for _, dir := range []string{stateDir, "copies"} {
		check(filepath.WalkDir(w.path(dir), func(path string, _ fs.DirEntry, _ error) error {
			if info, gone := os.Stat(path); gone == nil { // or it has been cleaned up meanwhile
				used["bytes in "+dir] += float64(info.Size())
			}
			return nil
		}))
	}
	return used
}
