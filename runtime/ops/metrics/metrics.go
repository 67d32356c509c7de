// Package metrics serves a job's status in Prometheus's formats. It reads one report at each scrape,
// so it adds nothing to the cost of an event.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/streamgen/streamgen/runtime/ops/status"
)

// Handler serves the metrics of whatever report returns, with those of the Go runtime and the process.
// Scrapes may call report concurrently.
func Handler(report func() status.Report) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(report), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	// One metric that cannot be read must not hide the rest.
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

type collector func() status.Report

func (collector) Describe(descriptions chan<- *prometheus.Desc) {
	for _, f := range families {
		descriptions <- f.description
	}
}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	report := c()
	for _, f := range families {
		f.read(&report, func(value float64, labels []string) {
			values := []string{printable(report.Job)}
			for _, label := range labels {
				values = append(values, printable(label))
			}
			metrics <- prometheus.MustNewConstMetric(f.description, f.kind, value, values...)
		})
	}
}

// printable escapes a name as Go would. A label must be valid UTF-8, and different names must stay different.
func printable(name string) string {
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}

// A family is the series of one name.
type family struct {
	description *prometheus.Desc
	kind        prometheus.ValueType
	read        func(r *status.Report, series func(value float64, labels []string))
}

// A scope is the parts of a report that have one series each, and the labels that tell them apart.
type scope[T any] struct {
	labels []string
	each   func(r *status.Report, visit func(part T, labels ...string))
}

func (s scope[T]) gauge(name, help string, read func(T) reading) family {
	return s.family(prometheus.GaugeValue, name, help, read)
}

func (s scope[T]) counter(name, help string, read func(T) reading) family {
	return s.family(prometheus.CounterValue, name, help, read)
}

func (s scope[T]) family(kind prometheus.ValueType, name, help string, read func(T) reading) family {
	// Prometheus sets the label job itself, to the name of a scrape configuration.
	description := prometheus.NewDesc("streamgen_"+name, help, append([]string{"job_name"}, s.labels...), nil)
	return family{description, kind, func(r *status.Report, series func(float64, []string)) {
		s.each(r, func(part T, labels ...string) {
			if got := read(part); got.known {
				series(got.value, labels)
			}
		})
	}}
}

// A reading that is not known has no series, since a zero would pass for a fact.
type reading struct {
	value float64
	known bool
}

func number[N ~int | ~int64 | ~uint64 | ~float64](n N) reading { return reading{float64(n), true} }

func flag(set bool) reading {
	if set {
		return number(1)
	}
	return number(0)
}

func timestamp(t time.Time) reading {
	return number(float64(t.Unix()) + float64(t.Nanosecond())/1e9).when(!t.IsZero())
}

// age is the time from since to now, or 0 if since is left out.
func age(since, now time.Time) reading {
	if since.IsZero() {
		return number(0)
	}
	return number(max(now.Sub(since), 0).Seconds())
}

func (r reading) when(known bool) reading { return reading{r.value, r.known && known} }
