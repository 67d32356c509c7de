package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

func ask(t *testing.T, o Options, method, url, authorization string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequestWithContext(t.Context(), method, url, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	New(o).Handler.ServeHTTP(response, request)
	return response
}

func TestWhoSeesRecordsAndProfiles(t *testing.T) {
	samples := []status.Sample{{Text: "private"}}
	report := status.Report{
		Sources: []status.Source{{InvalidSamples: samples}}, Steps: []status.Step{{LateSamples: samples}}, Sinks: []status.Sink{{Samples: samples}},
	}
	for _, c := range []struct {
		loopback            bool
		token               config.Secret
		host, authorization string
		sees                bool
	}{
		{false, "", "10.0.0.1:8080", "Bearer ", false},
		{false, "t", "localhost:8080", "", false},
		{false, "t", "job:8080", "Bearer u", false},
		{false, "t", "job:8080", "Bearer t", true},
		{true, "", "rebound.example:8080", "", false},
		{true, "", "127.0.0.1:8080", "", true},
		{true, "", "[::1]:8080", "", true},
		{true, "t", "localhost", "", true},
	} {
		o := Options{Report: func() status.Report { return report }, Loopback: c.loopback, Token: c.token}
		shown := strings.Count(ask(t, o, "GET", "http://"+c.host+"/status", c.authorization).Body.String(), "private")
		profile := ask(t, o, "GET", "http://"+c.host+"/debug/pprof/goroutine?debug=1", c.authorization)
		if want := map[bool]int{true: 3}[c.sees]; shown != want || strings.Contains(profile.Body.String(), "goroutine profile") != c.sees {
			t.Errorf("%+v: %d samples, and %d for a profile", c, shown, profile.Code)
		}
	}
}

func TestProbesAndMethods(t *testing.T) {
	for phase, ready := range map[status.Phase]int{status.Starting: 503, status.Running: 200, status.Stopping: 503} {
		o := Options{Report: func() status.Report { return status.Report{Phase: phase} }, Loopback: true}
		for path, want := range map[string]int{"/healthz": 200, "/readyz": ready, "/metrics": 200, "/": 200, "/debug/pprof/cmdline": 404} {
			if got := ask(t, o, "GET", "http://localhost"+path, "").Code; got != want {
				t.Errorf("%s while %s gives %d", path, phase, got)
			}
			if got := ask(t, o, "POST", "http://localhost"+path, "").Code; got != http.StatusMethodNotAllowed {
				t.Errorf("POST %s gives %d", path, got)
			}
		}
	}
	if _, pattern := http.DefaultServeMux.Handler(httptest.NewRequestWithContext(t.Context(), "GET", "/debug/pprof/", nil)); pattern != "" {
		t.Error("the application's own mux has got", pattern)
	}
}
