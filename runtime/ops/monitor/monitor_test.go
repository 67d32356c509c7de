package monitor

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

var start = time.Date(2026, 1, 1, 10, 0, 0, 0, time.UTC)

func at(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }

// healthy is a job that has run for so many seconds, with a window that ends at 10:01.
func healthy(second int) status.Report {
	node := func(name string, inputs ...string) status.Node {
		return status.Node{Name: name, Inputs: inputs, Rows: int64(100 * second)}
	}
	partition := func(name string, w int) status.Partition {
		return status.Partition{Name: name, Topic: "t", State: status.Reading, Watermark: at(w), SilentSince: at(second), IdleAt: at(second + 60)}
	}
	return status.Report{
		Job: "j", Phase: status.Running, Started: start, At: at(second), Workers: make([]status.Worker, 2),
		Sources: []status.Source{{
			Node: node("orders"), Bound: 10, Quiet: "preview", Skew: new(status.Seconds), Topics: []status.Topic{{Name: "t", Replicas: 3, Retention: 3600}},
			Partitions: []status.Partition{partition("p0", 50), partition("p1", 40)},
		}},
		Steps:       []status.Step{{Node: node("stats", "orders"), Windowed: true, Previewed: true, Next: at(60)}},
		Sinks:       []status.Sink{{Node: node("db", "stats"), Database: true}},
		Checkpoints: status.Checkpoints{Tolerable: 5, Timeout: 60},
	}
}

func defaults(t *testing.T, values config.Values) config.Alerts {
	settings, err := config.Load(values, config.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	return settings.Alerts
}

func quiet() *slog.Logger { return slog.New(slog.DiscardHandler) }

func TestDiagnosis(t *testing.T) {
	const window = "The window of stats that ends at 10:01:00 UTC waits for "
	runbook, err := os.ReadFile("../../../docs/runbook.md")
	if err != nil {
		t.Fatal(err)
	}
	type parts struct {
		*status.Report
		source *status.Source
		p0, p1 *status.Partition
	}
	silence := func(p *status.Partition, state status.PartitionState) {
		p.State, p.SilentSince, p.IdleAt = state, at(70), at(130)
	}
	for name, c := range map[string]struct {
		change     func(parts)
		code, text string // of the only finding, or else the summary
	}{
		"healthy": {func(parts) {}, "", window + "p1 (and 1 more) to get an event from 10:01:10 UTC or later."},
		"backlog": {func(r parts) { r.p0.Watermark, r.p1.Lag = at(60), 1234 }, "", window + "p1 to reach an event from 10:01:10 UTC or later; it has 1,234 records to go."},
		"batch":   {func(r parts) { r.Batch = true }, "", window + "the end of the input, as all do with --batch."},
		"empty":   {func(r parts) { r.Steps[0].Next, r.source.Rows = time.Time{}, 0 }, "", "No valid event has been read yet."},
		"after an outer join": {
			func(r parts) { r.p0.Watermark, r.p1.Watermark, r.Steps[0].Delay = at(120), at(61), 60 },
			"", window + "p1 to get an event from 10:02:10 UTC or later.",
		},
		"one silent": {
			func(r parts) { r.p0.Watermark = at(90); silence(r.p1, status.CaughtUp) },
			"silent-partition", window + "p1, silent for 30s, to get an event from 10:01:10 UTC or later, or to go idle at 10:02:10 UTC.",
		},
		"all idle": {
			func(r parts) { silence(r.p0, status.Idle); silence(r.p1, status.Idle) },
			"", window + "p1 (and 1 more) to get an event from 10:01:10 UTC or later, since all of orders is idle; " +
				"while idle, databases get a preview once the window has ended by the clock, and other sinks wait.",
		},
		"unreachable": {func(r parts) { r.p0.State, r.p0.Trouble = status.Unreachable, "refused" }, "unreachable", "p0 cannot be read, so no window closes: refused."},
		"transaction": {func(r parts) { silence(r.p0, status.Uncommitted) }, "open-transaction", "p0 has waited for a producer's open transaction for 30s."},
		"paused":      {func(r parts) { r.p0.State = status.Paused }, "paused", "p0 is paused until slower partitions catch up."},
		"sink down":   {func(r parts) { r.Sinks[0].Trouble = "refused" }, "sink-down", "Sink db cannot be written to, so its rows wait and are retried: refused."},
		"slow sink": {
			func(r parts) { r.Sinks[0].Busy, r.source.Blocked, r.Sinks[0].WaitingSince = 99, 70, at(98) },
			"slow-sink", "Sink db is the bottleneck: it is busy 99% of the time and takes 100 rows a second, and rows have waited for 2s.",
		},
		"short of CPU": {
			func(r parts) { r.Workers[0].Busy, r.Workers[1].Busy, r.source.Busy, r.Steps[0].Busy = 95, 95, 40, 150 },
			"bottleneck", "The job is short of CPU, and stats is the bottleneck: it takes 75% of the workers' time.",
		},
		"slow lookup": {
			func(r parts) { r.Steps[0].Kind, r.Steps[0].Backlog, r.source.Blocked = "lookup", 33000, 90 },
			"slow-lookup", "Stream stats is the bottleneck: its calls give 100 rows a second, and it has 33,000 events to go.",
		},
		"calls in flight": {
			func(r parts) { r.Steps[0] = status.Step{Node: status.Node{Name: "users", Kind: "lookup"}, Backlog: 2} },
			"", "Events wait only for the calls of users.",
		},
		"table loading": {
			func(r parts) { r.source.Table, r.source.Loading, r.p0.Lag, r.p1.Lag = true, true, 1000, 234 },
			"", "Streams that join table orders wait until it is read to its end; it has 1,234 records to go.",
		},
		"table unreachable": {
			func(r parts) { r.source.Table, r.p0.State, r.p0.Trouble = true, status.Unreachable, "refused" },
			"unreachable", "p0 cannot be read, so joins miss the table's changes: refused.",
		},
		"unreachable with no window": {func(r parts) { r.Steps, r.p0.State, r.p0.Trouble = nil, status.Unreachable, "refused" }, "unreachable", "p0 cannot be read: refused."},
		"late beside a table": {
			func(r parts) {
				r.Sources = append(r.Sources, status.Source{Node: status.Node{Name: "rates", Rows: 1e6}, Table: true, Bound: 600})
				r.Steps[0].Inputs, r.Steps[0].Late, r.Steps[0].Shortfall = []string{"orders", "rates"}, 50, 5
			},
			"late", "50 events came too late for stats in the last minute (0.5%). A bound of 15s would have taken 99.9% of the late events so far; it is 10s.",
		},
		"late with no bound": {
			func(r parts) { r.source.Bound, r.Steps[0].Late, r.Steps[0].Shortfall = -1, 50, 5 },
			"late", "50 events came too late for stats in the last minute (0.5%).",
		},
		"stuck": {func(r parts) { r.Workers[1] = status.Worker{StuckIn: "stats", StuckSince: at(10)} }, "stuck", "A worker has not returned from stats for 1m30s, which holds up the whole job."},
		"zone":  {func(r parts) { *r.source.Skew = 8*3600 - 3 }, "skew", "Event times in orders are 8h ahead of their records' timestamps, which looks like a time zone."},
		"unit":  {func(r parts) { *r.source.Skew = -1.77e9 }, "skew", "Event times in orders are 56 years behind their records' timestamps, which looks like a wrong unit."},
		"clock": {func(r parts) { *r.source.Skew = -1200 }, "skew", "Event times in orders are 20m behind their records' timestamps."},
		"late": {
			func(r parts) { r.Steps[0].Late, r.Steps[0].Shortfall = 50, 31.2 },
			"late", "50 events came too late for stats in the last minute (0.5%). A bound of 42s would have taken 99.9% of the late events so far; it is 10s.",
		},
		"invalid": {func(r parts) { r.source.Invalid = 1 }, "invalid", "1 record of orders in the last minute could not be used (under 0.1%)."},
		"checkpoint": {
			func(r parts) { r.Checkpoints.Failing = 2 },
			"checkpoint", "The checkpoint has timed out 2 times after 1m each, so rows for databases and Kafka wait; past 5 the job stops.",
		},
		"workers":     {func(r parts) { r.Workers = make([]status.Worker, 8) }, "spare-workers", "There are 8 workers for 2 partitions, so only 2 can decode; the others hold state."},
		"retention":   {func(r parts) { r.p1.Behind = 2000 }, "retention", "The job is 33m20s behind on t, which keeps records for 1h."},
		"replication": {func(r parts) { r.source.Topics[0].Replicas = 1 }, "replication", "Topic t has a replication factor of 1, so it does not survive the loss of a broker."},
	} {
		t.Run(name, func(t *testing.T) {
			m, r := New("j", start, defaults(t, nil), quiet()), healthy(100)
			c.change(parts{&r, &r.Sources[0], &r.Sources[0].Partitions[0], &r.Sources[0].Partitions[1]})
			m.Observe(r)
			got := []string{"", m.Report().Summary}
			for i, f := range m.Report().Findings {
				got = append(got[:2*i], f.Code, f.Text)
			}
			if diff := cmp.Diff([]string{c.code, c.text}, got); diff != "" {
				t.Error(diff)
			}
			if c.code != "" && !bytes.Contains(runbook, []byte("\n## "+c.code+"\n")) {
				t.Errorf("the runbook lacks %s", c.code)
			}
		})
	}
}

func TestALookupIsSlowOnceEventsWaitForItThoughItsInputDoesNot(t *testing.T) {
	for wait, want := range map[int64]string{
		1: "The window of stats that ends at 10:01:00 UTC waits for p1 (and 1 more) to get an event from 10:01:10 UTC or later.",
		6: "Stream stats is the bottleneck: its calls give 100 rows a second, and it has 600 events to go.",
	} {
		m := New("j", start, defaults(t, nil), quiet())
		for second := 1; second < 20; second++ {
			r := healthy(second)
			s := &r.Steps[0]
			s.Kind, s.Worked, s.Backlog = "lookup", s.Rows, 100*wait
			m.Observe(r)
		}
		if diff := cmp.Diff(want, m.Report().Summary); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTheSummaryNamesWhatHoldsUpRowsBeforeAllElse(t *testing.T) {
	for _, phase := range []status.Phase{status.Running, status.Stopping} {
		m, r := New("j", start, defaults(t, nil), quiet()), healthy(100)
		r.Phase, *r.Sources[0].Skew, r.Sinks[0].Busy, r.Sources[0].Blocked = phase, 3600, 99, 70
		if m.Observe(r); !strings.HasPrefix(m.Report().Summary, "Sink db is the bottleneck") {
			t.Errorf("%s: %s", phase, m.Report().Summary)
		}
	}
}

func TestRatesAndHistoryStayRightAndBounded(t *testing.T) {
	m := New("j", start, defaults(t, nil), quiet())
	for _, second := range []int{1000, 3} { // then the clock is set back
		for s := 1; s <= second; s++ {
			r := healthy(s)
			r.Sources[0].Blocked = status.Seconds(s) / 4
			m.Observe(r)
		}
		r := m.Report()
		if s, last := r.Sources[0], r.History[len(r.History)-1]; s.Rate != 100 || s.Pressure != status.Low || last.Events != 100 || len(r.History) != min(second, 301) || len(m.past) > 70 {
			t.Errorf("after %d s: %+v, %+v, %d points", second, s.Node, last, len(r.History))
		}
		if _, err := json.Marshal(r); err != nil {
			t.Error(err)
		}
	}
}

// hook is a webhook that gives the answers in turn, and then takes everything.
func hook(t *testing.T, answers ...int) (url string, taken func() []string) {
	var mu sync.Mutex
	var got []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var n notice
		if len(answers) > 0 {
			w.WriteHeader(answers[0])
			answers = answers[1:]
		} else if err := json.NewDecoder(r.Body).Decode(&n); err == nil {
			got = append(got, n.Alert+" "+n.Status)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/s3cret", func() []string { mu.Lock(); defer mu.Unlock(); return got }
}

func TestEachAlertIsSentOnceAsItStartsAndOnceAsItEnds(t *testing.T) {
	for name, raise := range map[string]func(r *status.Report, level float64){ // 1 is the limit
		"lag":                 func(r *status.Report, level float64) { r.Sources[0].Partitions[0].Behind = status.Seconds(300 * level) },
		"checkpoint_failures": func(r *status.Report, level float64) { r.Checkpoints.Failing = int(3*level + 0.5) },
		"sink_stale": func(r *status.Report, level float64) {
			r.Sinks[0].WaitingSince = r.At.Add(-time.Duration(level * float64(5*time.Minute)))
		},
		"skew": func(r *status.Report, level float64) {
			if *r.Sources[0].Skew = status.Seconds(-600 * level); r.At.Second()%20 > 10 {
				r.Sources[0].Skew = nil // silence tells nothing
			}
		},
		"late": func(r *status.Report, _ float64) { r.Steps[0].Late = 2 * int64(min(r.At.Sub(start).Seconds(), 100)) },
	} {
		for limit, want := range map[string][]string{"": {name + " firing", name + " resolved"}, "off": nil} {
			url, taken := hook(t, http.StatusServiceUnavailable)
			m := New("j", start, defaults(t, config.Values{"alerts.webhook": url, "alerts." + name: limit}), quiet())
			for second := 1; second < 300; second++ {
				r, level := healthy(second), 0.0
				if second < 100 {
					level = []float64{1.05, 0.9}[second/10%2]
				}
				raise(&r, level)
				m.Observe(r)
			}
			m.Close()
			if diff := cmp.Diff(want, taken()); diff != "" {
				t.Errorf("%s %s: %s", name, limit, diff)
			}
		}
	}
}

func TestAWebhooksHostStaysSecret(t *testing.T) {
	h := webhook{url: "https://s3cret.example/hook", client: http.Client{Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			return nil, &net.DNSError{Name: "s3cret.example", Err: "no such host"}
		},
	}}}
	if _, err := h.post(t.Context(), notice{}); err == nil || err.Error() != "lookup HOST: no such host" {
		t.Error(err)
	}
}

func TestADeadWebhookHoldsNothingUpAndStaysSecret(t *testing.T) {
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer server.Close()
	defer close(release)
	var log strings.Builder
	m := New("j", start, defaults(t, config.Values{"alerts.webhook": server.URL + "/s3cret"}), slog.New(slog.NewTextHandler(&log, nil)))
	for second := 1; second < 10*queuedNotices; second++ {
		r := healthy(second)
		r.Checkpoints.Failing = 3 * (second / 5 % 2)
		m.Observe(r)
	}
	m.Close()
	if text := log.String(); !strings.Contains(text, "is dropped") || !strings.Contains(text, "has not got") || strings.Contains(text, "s3cret") {
		t.Errorf("the log ends with %s", text[len(text)-500:])
	}
	if err := CheckWebhook("hooks.example/s3cret"); err == nil || strings.Contains(err.Error(), "s3cret") {
		t.Error(err)
	}
}
