package dev

import (
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"
)

// An address is where the job serves its page. Between runs it is held, so that no other program takes it.
type address struct {
	hostPort string
	release  func() // nil while it is not held
}

// reserve holds the address that jobs use by default, or else a free one.
func reserve() (*address, error) {
	a := &address{hostPort: "127.0.0.1:8080"}
	if a.hold() == nil {
		return a, nil
	}
	a.hostPort = "127.0.0.1:0"
	return a, a.hold()
}

// hold answers in the job's place, and tells browsers to come back.
func (a *address) hold() error {
	listener, err := net.Listen("tcp", a.hostPort)
	if err != nil {
		return fmt.Errorf("cannot keep an address for the page: %w", err)
	}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Refresh", "1")
		http.Error(w, "The job is not running. streamgen dev is building it, or waiting for a change: see its terminal.", http.StatusServiceUnavailable)
	})}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	a.hostPort, a.release = listener.Addr().String(), func() {
		_ = server.Close()
		serving.Wait() // only now is the listener sure to be closed
	}
	return nil
}

// free lets go of the address, if it is held.
func (a *address) free() {
	if a.release != nil {
		a.release()
		a.release = nil
	}
}
