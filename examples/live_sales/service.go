package main

import (
	"encoding/json"
	"net/http"
	"sync"
	"time"
)

// A service takes orders over HTTP, and serves each category's newest minute.
type service struct {
	http.ServeMux
	job *LiveSalesJob
	now func() time.Time

	mu     sync.Mutex // requests read what the job writes
	newest map[string]Sales
}

func newService(now func() time.Time) *service {
	s := &service{job: NewLiveSalesJob(), now: now, newest: map[string]Sales{}}
	s.job.Sinks.Sales.OnRow(s.keep)
	s.HandleFunc("POST /orders", s.postOrder)
	s.HandleFunc("GET /sales", s.getSales)
	return s
}

func (s *service) postOrder(w http.ResponseWriter, r *http.Request) {
	var order Order
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4<<10)).Decode(&order); err != nil || order.Category == "" {
		http.Error(w, `send {"category": "books", "cents": 1250}`, http.StatusBadRequest)
		return
	}
	// This waits while the job is behind, for as long as the client does.
	if err := s.job.Sources.Orders.SendAt(r.Context(), order, s.now()); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.WriteHeader(http.StatusAccepted)
}

func (s *service) keep(row Sales, _ time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !row.Until.Before(s.newest[row.Category].Until) {
		s.newest[row.Category] = row
	}
	return nil
}

func (s *service) getSales(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	body, err := json.Marshal(s.newest)
	s.mu.Unlock() // before the write, so that a slow client cannot hold the job back
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(append(body, '\n'))
}
