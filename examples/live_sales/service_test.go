package main

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/streamtest"
)

var nine = time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)

func request(s *service, method, path, body string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, httptest.NewRequest(method, path, strings.NewReader(body)))
	return w
}

func TestSalesShowWithinASecond(t *testing.T) {
	s := newService(func() time.Time { return nine })
	run := streamtest.Start(t, s.job, streamtest.Clock(nine))
	for body, want := range map[string]int{
		`{"category":"books","cents":1250}`: http.StatusAccepted,
		`{"category":"books","cents":750}`:  http.StatusAccepted,
		`{"cents":1}`:                       http.StatusBadRequest,
	} {
		if got := request(s, "POST", "/orders", body).Code; got != want {
			t.Errorf("%s: status %d, want %d", body, got, want)
		}
	}
	run.Advance(time.Second)
	want := `{"books":{"category":"books","until":"2026-01-01T09:01:00Z","orders":2,"cents":2000}}` + "\n"
	if diff := cmp.Diff(want, request(s, "GET", "/sales", "").Body.String()); diff != "" {
		t.Error(diff)
	}
}

func TestStoppingLosesNoAcceptedOrder(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now().Truncate(time.Minute).UTC().Add(time.Minute) // so that the clock does not end the minute
	s := newService(func() time.Time { return now })
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.run(ctx, listener) }()
	const order = `{"category":"games","cents":100}`
	for range 20 {
		response, err := http.Post("http://"+listener.Addr().String()+"/orders", "application/json", strings.NewReader(order))
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
	}
	stop()
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]Sales{"games": {"games", now.Add(time.Minute), 20, 2000}}, s.newest); diff != "" {
		t.Error(diff)
	}
	if got := request(s, "POST", "/orders", order).Code; got != http.StatusServiceUnavailable {
		t.Errorf("status %d after the job has ended", got)
	}
}
