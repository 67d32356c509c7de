package server

import (
	"fmt"
	"net/http"
	"runtime/pprof"
	"strconv"
	"time"
)

// serveProfile stands in for net/http/pprof. Importing that would add its handlers to the default mux
// of an application that embeds a job, and one of them shows the command line, which may hold secrets.
func serveProfile(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	debug, _ := strconv.Atoi(r.FormValue("debug"))
	if profile := pprof.Lookup(name); profile != nil {
		_ = profile.WriteTo(w, debug) // the client has gone
		return
	}
	if name == "profile" {
		serveCPU(w, r)
		return
	}
	if name != "" {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = fmt.Fprintln(w, "profile?seconds=10")
	for _, profile := range pprof.Profiles() {
		_, _ = fmt.Fprintln(w, profile.Name())
	}
}

func serveCPU(w http.ResponseWriter, r *http.Request) {
	length := 10 * time.Second
	if seconds, _ := strconv.Atoi(r.FormValue("seconds")); seconds > 0 {
		length = time.Duration(min(seconds, 300)) * time.Second
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(length + 30*time.Second)) // else the server's own holds
	if err := pprof.StartCPUProfile(w); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	defer pprof.StopCPUProfile()
	select {
	case <-time.After(length):
	case <-r.Context().Done():
	}
}
