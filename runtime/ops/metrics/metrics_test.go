package metrics_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/streamgen/streamgen/runtime/ops/metrics"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

const private = "4111-1111"

// full returns a report that has every metric, with the word private wherever a record may be quoted.
func full() status.Report {
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	samples := []status.Sample{{Text: private, Reason: private, Where: private}}
	return status.Report{
		Job: "shop", Phase: status.Running, Started: at(100), At: at(1000), Summary: private, MemoryBytes: 61, SpilledBytes: 62,
		Cluster: &status.Cluster{Instances: 2, Shards: 8, Owned: []status.Shard{{Number: 5, Epoch: 63, Phase: status.Running, Checkpoint: 64}}},
		Sources: []status.Source{{
			Node:      status.Node{Name: "orders", Rows: 11, Busy: 12, Blocked: 13},
			Watermark: time.UnixMilli(-1500), Bytes: 14, Invalid: 15, Blank: 16, Skew: new(status.Seconds(-17)), InvalidSamples: samples,
			Elsewhere: &status.Elsewhere{Shard: 6, Watermark: at(800), Heard: at(999)},
			Topics:    []status.Topic{{Name: "t", Replicas: 3, Retention: 3600}},
			Partitions: []status.Partition{
				{Topic: "t", Number: 0, State: status.Reading, Lag: 20, Behind: 30, Watermark: at(900)},
				{Topic: "t", Number: 1, State: status.Reading, Lag: 5, Behind: 7},
				{Topic: "t", Number: 2, State: status.Unreachable, Lag: -1, Trouble: private},
			},
		}},
		Steps: []status.Step{{
			Node:      status.Node{Name: "stats", Rows: 21, Busy: 22, Blocked: 23},
			Watermark: at(890), Next: at(960), StateBytes: 24, Entries: 25, Late: 26, Failed: 27, Shortfall: 28, LateSamples: samples,
		}},
		Sinks: []status.Sink{{
			Node:    status.Node{Name: "stats", Rows: 31, Busy: 32, Blocked: 33},
			Written: 34, Writes: 35, Latency: 0.25, LastWrite: at(950), WaitingSince: at(960), Trouble: private, Samples: samples,
		}},
		Workers: []status.Worker{{Busy: 41, Blocked: 42, StuckIn: "stats", StuckSince: at(957)}},
		Checkpoints: status.Checkpoints{Enabled: true, Completed: 51, Failures: 52, Failing: 2, PendingSince: at(947), Recent: []status.Checkpoint{
			{Finished: at(940), Pause: 0.5, Duration: 54, Bytes: 55}, {Finished: at(930)},
		}},
		Alerts: []status.Alert{{Name: "lag", Firing: true, Text: private}, {Name: "late"}},
		Findings: []status.Finding{
			{Level: status.Warning, Code: "late", Subject: "a", Text: private}, {Level: status.Warning, Code: "late", Subject: "b"},
		},
	}
}

func scrape(t *testing.T, r status.Report) string {
	t.Helper()
	response := httptest.NewRecorder()
	metrics.Handler(func() status.Report { return r }).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	text := response.Body.String()
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); response.Code != http.StatusOK || err != nil || len(problems) > 0 {
		t.Fatalf("status %d, %v, %v:\n%s", response.Code, err, problems, text)
	}
	return text
}

// ours returns the job's own series, but for the one that differs between builds.
func ours(text string) (series []string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "streamgen_") && !strings.HasPrefix(line, "streamgen_build_info") {
			series = append(series, strings.TrimSpace(line))
		}
	}
	return series
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestValues(t *testing.T) {
	text := scrape(t, full())
	if diff := cmp.Diff(ours(read(t, "testdata/full.txt")), ours(text)); diff != "" {
		t.Error(diff)
	}
	for _, want := range []string{"\ngo_goroutines ", "\nstreamgen_build_info{"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q", want)
		}
	}
	if strings.Contains(text, private) {
		t.Error("a metric quotes a record")
	}
}

func TestUnknownValuesHaveNoSeries(t *testing.T) {
	text := strings.Join(ours(scrape(t, status.Report{
		Sources: []status.Source{{Partitions: []status.Partition{{Topic: "t", Lag: -1}}, Topics: []status.Topic{{Name: "t"}}}},
		Steps:   []status.Step{{}}, Sinks: []status.Sink{{}},
	})), "\n")
	if found := regexp.MustCompile(`.*(timestamp|lag_records|skew|topic_|latency|checkpoint|cluster|shard).*`).FindAllString(text, -1); found != nil {
		t.Errorf("got %q", found)
	}
}

func TestOddNamesForgeNothingAndStayApart(t *testing.T) {
	names := []string{"\xff", "\xfe", `\xff`, "a\"} 1\nstreamgen_forged 1\n", "\x00\r", "订单"}
	r := status.Report{Job: names[3] + names[0]}
	for _, name := range names {
		r.Sources = append(r.Sources, status.Source{Node: status.Node{Name: name}, Partitions: []status.Partition{{Topic: name}}})
	}
	text := scrape(t, r)
	if got := strings.Count(text, "\nstreamgen_partition_lag_records{"); got != len(names) || strings.Contains(text, "\nstreamgen_forged") || !strings.Contains(text, "订单") {
		t.Errorf("got %d series for %d names:\n%s", got, len(names), text)
	}
}

func TestFilesAreOnlyCounted(t *testing.T) {
	archive := func(files int) []string {
		var s status.Source
		for i := range files {
			s.Partitions = append(s.Partitions, status.Partition{Name: strconv.Itoa(i), Number: i, State: status.Finished})
		}
		return ours(scrape(t, status.Report{Sources: []status.Source{s}}))
	}
	one, many := archive(1), archive(10_000)
	if len(many) != len(one) || !slices.Contains(many, `streamgen_source_partitions{job_name="",source="",state="finished"} 10000`) {
		t.Errorf("got %d series for one file, and %d for many: %.50q", len(one), len(many), many[:min(len(many), 50)])
	}
}

func TestDocsListEveryMetric(t *testing.T) {
	want := map[string]bool{}
	family := regexp.MustCompile(`# HELP (streamgen_\w+) (.*)\n# TYPE \w+ (\w+)\n\w+\{(.*)\}`)
	for _, m := range family.FindAllStringSubmatch(scrape(t, full()), -1) {
		var labels []string
		for _, label := range regexp.MustCompile(`(\w+)="`).FindAllStringSubmatch(m[4], -1) {
			if label[1] != "job_name" {
				labels = append(labels, "`"+label[1]+"`")
			}
		}
		want[fmt.Sprintf("| `%s` | %s | %s | %s |", m[1], m[3], strings.Join(labels, ", "), m[2])] = true
	}
	got := regexp.MustCompile("(?m)^\\| `streamgen_.*").FindAllString(read(t, "../../../docs/metrics.md"), -1)
	slices.Sort(got)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(want)), got); diff != "" {
		t.Error(diff)
	}
}

func TestPromtoolAcceptsThem(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil {
		t.Skip(err)
	}
	check := exec.CommandContext(t.Context(), "promtool", "check", "metrics")
	check.Stdin = strings.NewReader(scrape(t, full()))
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
