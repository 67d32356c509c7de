package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/ops/monitor"
	"github.com/streamgen/streamgen/runtime/ops/server"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

const (
	defaultAddress = "127.0.0.1:8080"
	// addressFile, in the state folder, tells the status command where a running job serves.
	addressFile = "http"
)

// A watch is all that observes one run.
type watch struct {
	*monitor.Monitor
	job     *Job
	config  engine.Config
	started time.Time
	server  *http.Server
	address string

	addressPath string // once that is written
}

// watch starts the monitor, and the server if the run has one.
func (j *Job) watch(c engine.Config) (*watch, error) {
	w := &watch{job: j, config: c, started: c.Clock.Now()}
	listener, err := j.listen(c)
	if err != nil {
		return nil, err
	}
	w.Monitor = monitor.New(j.Graph.Name, w.started, c.Settings.Alerts, c.Log)
	if j.monitor.Store(w.Monitor); listener == nil {
		return w, nil
	}
	w.address = listener.Addr().String()
	w.server = server.New(server.Options{Report: w.report, Loopback: listener.Addr().(*net.TCPAddr).IP.IsLoopback(), Token: c.Settings.HTTPToken})
	c.Log.Info("serving", "url", "http://"+w.address)
	go func() {
		if err := w.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			c.Log.Warn("the HTTP server has stopped", "cause", err)
		}
	}()
	return w, nil
}

func (j *Job) listen(c engine.Config) (net.Listener, error) {
	address := cmp.Or(j.Options.HTTP, c.Settings.HTTP)
	if address == "off" || address == "" && (j.ends(c) || !j.commanded) {
		return nil, nil
	}
	listener, err := net.Listen("tcp", cmp.Or(address, defaultAddress))
	if err != nil && address == "" {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("http: %w\nAnother copy of the job may be running. If not, give a free address with --http", err)
	}
	return listener, nil
}

// report is the monitor's, which has nothing to observe until the job is open.
func (w *watch) report() status.Report {
	r := w.Report()
	if r.Phase == status.Starting {
		r.At = w.config.Clock.Now()
	}
	return r
}

// open opens the job. It leaves the address in the state folder as soon as that is its own, since restoring may take long.
func (w *watch) open(ctx context.Context) (*engine.Run, error) {
	j, c := w.job, w.config
	if err := j.openState(ctx, &c); err != nil {
		return nil, err
	}
	if err := w.leaveAddress(j.stateDir(c)); err != nil {
		return nil, errors.Join(err, c.Store.Close())
	}
	return j.start(ctx, c)
}

func (w *watch) leaveAddress(dir string) error {
	if w.server == nil || dir == "" || w.job.Options.Store != nil {
		return nil
	}
	w.addressPath = filepath.Join(dir, addressFile)
	return errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(w.addressPath, []byte(w.address), 0o600))
}

// withdraw removes the address. One that is left only leads to a closed port.
func (w *watch) withdraw() {
	if written, _ := os.ReadFile(w.addressPath); w.addressPath != "" && string(written) == w.address { // or the next run has the folder already
		_ = os.Remove(w.addressPath)
	}
}

// A runner is one machine's run, or an instance of a cluster.
type runner interface {
	Go(context.Context) error
	Status() status.Report
}

// follow runs an open job, and observes it meanwhile.
func (w *watch) follow(ctx context.Context, run runner) error {
	w.observe(run, status.Running)
	var observing sync.WaitGroup
	ended := make(chan struct{})
	observing.Go(func() {
		tick := time.NewTicker(monitor.Interval)
		defer tick.Stop()
		for phase, stop := status.Running, ctx.Done(); ; w.observe(run, phase) {
			select {
			case <-tick.C:
			case <-stop:
				phase, stop = status.Stopping, nil
			case <-ended:
				return
			}
		}
	})
	err := run.Go(ctx)
	close(ended)
	observing.Wait()
	if w.observe(run, status.Stopping); w.job.progress != nil && err == nil && w.job.ends(w.config) {
		w.job.progress.Finish(w.Report())
	}
	return err
}

func (w *watch) observe(run runner, phase status.Phase) {
	facts := run.Status()
	if facts.At.IsZero() { // an instance with no shards
		facts.At = w.config.Clock.Now()
	}
	facts.Phase, facts.Started, facts.Bounded = phase, w.started, w.job.ends(w.config)
	if w.Observe(facts); w.job.progress != nil && facts.Bounded && !w.job.printsToTerminal(w.config) {
		w.job.progress.Show(w.Report())
	}
}

func (w *watch) close() (err error) {
	w.withdraw()
	if w.job.progress != nil {
		w.job.progress.Clear()
	}
	if w.Close(); w.server != nil {
		err = w.server.Close()
	}
	return err
}

// Status returns what the job's page would show, at most a second old. Its slices must not be changed.
// Before Run it has only the name.
func (j *Job) Status() status.Report {
	if m := j.monitor.Load(); m != nil {
		return m.Report()
	}
	return status.Report{Job: j.Graph.Name, Phase: status.Starting}
}
