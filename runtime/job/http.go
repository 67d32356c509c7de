package job

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/streamgen/streamgen/runtime/engine"
)

const defaultAddress = "127.0.0.1:8080"

// probes tells a supervisor whether the job is alive, and whether it is reading.
type probes struct {
	http.Server
	ready atomic.Bool
}

// serve starts the server, if the run has one.
func (j *Job) serve(c engine.Config) (*probes, error) {
	p := &probes{}
	address := cmp.Or(j.Options.HTTP, c.Settings.HTTP)
	if address == "off" || address == "" && (j.ends(c) || !j.commanded) {
		return p, nil
	}
	listener, err := net.Listen("tcp", cmp.Or(address, defaultAddress))
	if err != nil && address == "" {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("http: %w\nAnother copy of the job may be running. If not, give a free address with --http", err)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if p.ready.Load() {
			_, _ = io.WriteString(w, "ok\n")
		} else {
			http.Error(w, "starting or stopping", http.StatusServiceUnavailable)
		}
	})
	p.Handler, p.ReadHeaderTimeout, p.IdleTimeout = routes, 10*time.Second, time.Minute
	c.Log.Info("serving", "url", "http://"+listener.Addr().String())
	go func() {
		if err := p.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			c.Log.Warn("the HTTP server has stopped", "cause", err)
		}
	}()
	return p, nil
}
