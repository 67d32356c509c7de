package monitor

import (
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

// An alert fires when its measure reaches the limit. So that it does not flap,
// it ends only once the measure has stayed well below that for a moment.
type alert struct {
	status.Alert
	limit     float64
	measure   func(*diagnosis) (value float64, text string) // NaN if it cannot tell
	calmSince time.Time
}

const (
	calmShare = 0.8
	calmTime  = 3 * time.Second
)

type alerts struct {
	job      string
	settings config.Alerts
	all      []*alert
	log      *slog.Logger
	webhook  *webhook
}

func newAlerts(job string, s config.Alerts, log *slog.Logger) *alerts {
	a := &alerts{job: job, settings: s, log: log, webhook: newWebhook(s.Webhook, log)}
	add := func(name string, limit int64, measure func(*diagnosis) (float64, string)) {
		if limit != math.MaxInt64 { // off
			a.all = append(a.all, &alert{Alert: status.Alert{Name: name}, limit: float64(limit), measure: measure})
		}
	}
	add("lag", int64(s.Lag), (*diagnosis).worstLag)
	add("checkpoint_failures", int64(s.CheckpointFailures), func(d *diagnosis) (float64, string) { return float64(d.Checkpoints.Failing), d.describeCheckpoints() })
	add("sink_stale", int64(s.SinkStale), (*diagnosis).stalestSink)
	add("skew", int64(s.Skew), (*diagnosis).worstSkew)
	add("late", int64(s.Late), (*diagnosis).worstLate)
	return a
}

func (a *alerts) update(d *diagnosis) []status.Alert {
	list := []status.Alert{}
	for _, alert := range a.all {
		switch value, text := alert.measure(d); {
		case value >= alert.limit:
			if alert.Text, alert.calmSince = text, (time.Time{}); !alert.Firing {
				alert.Firing, alert.Since = true, d.At
				a.log.Warn("an alert has started", "alert", alert.Name, "cause", text)
				a.webhook.send(a.notice(alert, "firing", d.At, text))
			}
		case !alert.Firing || !(value < calmShare*alert.limit):
			alert.calmSince = time.Time{}
		case alert.calmSince.IsZero():
			alert.calmSince = d.At
		case d.At.Sub(alert.calmSince).Abs() >= calmTime:
			a.log.Info("an alert has ended", "alert", alert.Name, "after", d.At.Sub(alert.Since).Round(time.Second))
			a.webhook.send(a.notice(alert, "resolved", d.At, "It lasted "+d.ago(alert.Since)+"."))
			alert.Alert, alert.calmSince = status.Alert{Name: alert.Name}, time.Time{}
		}
		list = append(list, alert.Alert)
	}
	return list
}

func (a *alerts) notice(alert *alert, state string, now time.Time, text string) notice {
	return notice{a.job, alert.Name, state, alert.Since, now, fmt.Sprintf("%s: %s is %s. %s", a.job, alert.Name, state, text)}
}

// worstLag counts the time for which a partition has been out of reach as lag. A run that ends is expected to be behind.
func (d *diagnosis) worstLag() (worst float64, text string) {
	for _, s := range d.Sources {
		for _, p := range s.Partitions {
			lag, state := p.Behind.Duration(), "is %s behind"
			if silent := d.At.Sub(p.SilentSince); p.State == status.Unreachable && silent > lag {
				lag, state = silent, "cannot be reached, and has given nothing for %s"
			}
			if float64(lag) > worst && !d.Bounded {
				worst, text = float64(lag), p.Name+" "+fmt.Sprintf(state, status.Length(lag))+"."
			}
		}
	}
	return worst, text
}

func (d *diagnosis) stalestSink() (worst float64, text string) {
	for _, s := range d.Sinks {
		if waited := d.waited(s); float64(waited) > worst {
			worst, text = float64(waited), fmt.Sprintf("Rows have waited for sink %s for %s.", s.Name, status.Length(waited))
		}
	}
	return worst, text
}

func (d *diagnosis) worstSkew() (worst float64, text string) {
	worst = math.NaN()
	for i, s := range d.Sources {
		if s.Skew != nil && !(float64(s.Skew.Duration().Abs()) <= worst) {
			worst = float64(s.Skew.Duration().Abs())
			text, _ = describeSkew(&d.Sources[i])
		}
	}
	return worst, text
}

func (d *diagnosis) worstLate() (worst float64, text string) {
	for i := range d.Steps {
		if _, share := d.lateShare(&d.Steps[i]); share*config.ShareOf > worst {
			worst, text = share*config.ShareOf, d.describeLate(&d.Steps[i])
		}
	}
	return worst, text
}
