// Package server is a job's read-only HTTP side: probes, status, metrics, the page and profiles.
package server

import (
	"crypto/subtle"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/ops/metrics"
	"github.com/streamgen/streamgen/runtime/ops/page"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

// Options say what a server shows, and to whom.
type Options struct {
	Report func() status.Report
	// Loopback is set if only this machine can connect. Otherwise records and profiles are only for those who have the Token.
	Loopback bool
	Token    config.Secret
}

// New returns a server that waits for no client for long.
func New(o Options) *http.Server {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	routes.HandleFunc("GET /readyz", o.serveReady)
	routes.HandleFunc("GET /status", o.serveStatus)
	routes.Handle("GET /metrics", metrics.Handler(o.Report))
	routes.HandleFunc("GET /debug/pprof/{name...}", func(w http.ResponseWriter, r *http.Request) {
		if o.trusts(r) {
			serveProfile(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "profiles need the job's http_token, as Authorization: Bearer TOKEN", http.StatusUnauthorized)
	})
	routes.Handle("GET /", page.Handler())
	return &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Cache-Control", "no-store")
			routes.ServeHTTP(w, r)
		}),
		ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 16 << 10,
	}
}

// trusts reports whether a request may see records and profiles. On loopback it must also name this machine:
// a web page can have the browser send requests there under a name of its own.
func (o Options) trusts(r *http.Request) bool {
	host, _, err := net.SplitHostPort(r.Host)
	if err != nil {
		host = strings.Trim(r.Host, "[]")
	}
	if ip, _ := netip.ParseAddr(host); o.Loopback && (ip.IsLoopback() || strings.EqualFold(host, "localhost")) {
		return true
	}
	return o.Token != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+o.Token)) == 1
}

func (o Options) serveReady(w http.ResponseWriter, _ *http.Request) {
	if phase := o.Report().Phase; phase != status.Running {
		http.Error(w, string(phase), http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

func (o Options) serveStatus(w http.ResponseWriter, r *http.Request) {
	report := o.Report()
	if !o.trusts(r) {
		redact(&report)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(report) // the client has gone
}

func redact(r *status.Report) {
	r.Redacted, r.Sources, r.Steps, r.Sinks = true, slices.Clone(r.Sources), slices.Clone(r.Steps), slices.Clone(r.Sinks)
	for i := range r.Sources {
		r.Sources[i].InvalidSamples = []status.Sample{}
	}
	for i := range r.Steps {
		r.Steps[i].LateSamples = []status.Sample{}
	}
	for i := range r.Sinks {
		r.Sinks[i].Samples = []status.Sample{}
	}
}
