package deploy

import (
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/streamgen/streamgen/gen"
)

func TestPromtoolAcceptsTheRules(t *testing.T) {
	need(t, "promtool")
	dir := t.TempDir()
	write(t, dir, "alerts.yaml", render(t, "shop", "alerts.yaml"))
	tests := read(t, "testdata/alerts_test.yaml")
	run(t, dir, "", "promtool", "check", "rules", "--lint-fatal", "alerts.yaml")
	run(t, dir, "", "promtool", "test", "rules", write(t, dir, "tests.yaml", tests))
	for _, r := range rules(t, "shop") {
		if !strings.Contains(tests, "alertname: "+r.Alert+"\n") {
			t.Errorf("%s has no test", r.Alert)
		}
	}
}

// The job is built by the Dockerfile's command, and run with the StatefulSet's arguments.
func TestPrometheusScrapesARunningJob(t *testing.T) {
	need(t, "prometheus", "promtool", "sh")
	binary, args := buildAsDockerWould(t)

	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"))
	must(t, err)
	t.Cleanup(cluster.Close)
	t.Setenv("BROKERS", cluster.ListenAddrs()[0])
	address := freeAddress(t)
	job := start(t, binary, strings.Fields(strings.NewReplacer(":8080", address, "/data", t.TempDir()).Replace(args))...)
	eventually(t, func() error { _, err := get("http://" + address + "/readyz"); return err })

	producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic("orders"))
	must(t, err)
	defer producer.Close()
	order := func(ago time.Duration) *kgo.Record {
		return kgo.StringRecord(`{"Time":"` + time.Now().Add(-ago).Format(time.RFC3339) + `"}`)
	}
	// The second closes the first one's window, so the third is late.
	must(t, producer.ProduceSync(t.Context(), order(time.Hour), order(0), order(time.Hour), kgo.StringRecord("{")).FirstErr())

	query := startPrometheus(t, address)
	for _, q := range append([]string{
		`up == 1`,
		`streamgen_phase{job_name="shop", phase="running"} == 1`,
		`streamgen_rows_total{role="source", name="orders"} == 3`,
		`streamgen_source_invalid_records_total{source="orders"} == 1`,
		`streamgen_step_late_events_total{step="counts"} == 1`,
		`streamgen_sink_written_rows_total{sink="out"} >= 1`,
		`streamgen_partition_lag_records{topic="orders", partition="0"} == 0`,
		`abs(time() - streamgen_source_watermark_timestamp_seconds) < 600`,
		`streamgen_checkpoints_completed_total > 0`,
	}, dashboardQueries(t, "shop")...) {
		eventually(t, func() error { return query(q) })
	}
	text, err := get("http://" + address + "/metrics")
	must(t, err)
	run(t, "", text, "promtool", "check", "metrics")

	must(t, job.Process.Signal(syscall.SIGTERM))
	must(t, job.Wait())
	eventually(t, func() error { return query(`ALERTS{alertname="StreamgenDown", job_name="shop"}`) })
}

// buildAsDockerWould deploys a job in a library package within a module, and returns its binary and arguments.
func buildAsDockerWould(t *testing.T) (binary, args string) {
	t.Helper()
	root, out := t.TempDir(), t.TempDir()
	dir := filepath.Join(root, "jobs", "shop")
	streamgen, err := filepath.Abs(checkout)
	must(t, err)
	write(t, root, "go.mod", fmt.Sprintf("module example.com/app\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %q\n", "github.com/streamgen/streamgen", streamgen))
	write(t, root, "go.sum", read(t, checkout+"/go.sum"))
	write(t, dir, "job.yaml", read(t, "testdata/job.yaml"))
	write(t, dir, "types.go", read(t, "testdata/types.go"))
	t.Setenv("GOFLAGS", "-mod=mod")
	result, err := gen.Generate(dir)
	must(t, err)
	must(t, result.Write())
	must(t, Write(dir, Options{}, io.Discard))

	find := func(file, pattern string) string {
		m := regexp.MustCompile(pattern).FindStringSubmatch(read(t, filepath.Join(dir, folder, file)))
		if m == nil {
			t.Fatalf("%s has nothing like %s", file, pattern)
		}
		return m[1]
	}
	t.Setenv("TARGETARCH", runtime.GOARCH)
	// With -trimpath, every dependency would be compiled anew.
	run(t, root, "", "sh", "-c", strings.NewReplacer("/out/", out+"/", " -trimpath", "").Replace(find("Dockerfile", `RUN .*\\\n(.*)`)))
	binary = filepath.Join(out, "job")
	if runtime.GOOS == "linux" {
		file, err := elf.Open(binary)
		must(t, err)
		defer file.Close()
		if file.Section(".interp") != nil {
			t.Error("the binary is not static")
		}
	}
	list := find("statefulset.yaml", `args: (.*)`)
	if command := find("Dockerfile", `CMD (.*)`); command != list {
		t.Errorf("the image runs %s, but the pod %s", command, list)
	}
	var words []string
	must(t, json.Unmarshal([]byte(list), &words))
	return binary, strings.Join(words, " ")
}

// startPrometheus returns a function that fails unless a query has a result.
func startPrometheus(t *testing.T, target string) func(query string) error {
	t.Helper()
	dir, address := t.TempDir(), freeAddress(t)
	write(t, dir, "alerts.yaml", render(t, "shop", "alerts.yaml"))
	config := write(t, dir, "prometheus.yaml", fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [alerts.yaml]
scrape_configs: [{job_name: pods, static_configs: [{targets: [%q]}]}]`, target))
	start(t, "prometheus", "--config.file="+config, "--web.listen-address="+address, "--storage.tsdb.path=data", "--log.level=warn")
	return func(query string) error {
		body, err := get("http://" + address + "/api/v1/query?query=" + url.QueryEscape(query))
		var answer struct{ Data struct{ Result []any } }
		if err = errors.Join(err, json.Unmarshal([]byte(body), &answer)); err == nil && len(answer.Data.Result) == 0 {
			err = fmt.Errorf("%s gives nothing", query)
		}
		return err
	}
}

func get(address string) (string, error) {
	response, err := http.Get(address)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", address, response.Status, body)
	}
	return string(body), err
}
