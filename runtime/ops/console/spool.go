package console

import (
	"io"
	"sync"
	"time"
)

const spoolBytes = 1 << 20

// A Spool writes on a goroutine of its own, so that a full pipe or a paused terminal does not hold up the job.
// Past a mebibyte that waits, it drops whole writes.
type Spool struct {
	out     io.Writer
	onDrops func(writes int)

	mu      sync.Mutex
	waiting []byte
	dropped int
	idle    chan struct{} // closed when all is written; nil if it is already
}

// NewSpool returns a spool that calls onDrops, which may write to it, when there is room again.
func NewSpool(out io.Writer, onDrops func(writes int)) *Spool {
	return &Spool{out: out, onDrops: onDrops}
}

func (s *Spool) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) >= spoolBytes {
		s.dropped++
		return len(text), nil
	}
	if s.waiting = append(s.waiting, text...); s.idle == nil {
		s.idle = make(chan struct{})
		go s.drain()
	}
	return len(text), nil
}

func (s *Spool) drain() {
	for text, dropped := s.take(); len(text) > 0; text, dropped = s.take() {
		if dropped > 0 {
			s.onDrops(dropped)
		}
		_, _ = s.out.Write(text) // there is nowhere to report that
	}
}

func (s *Spool) take() (text []byte, dropped int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if text, dropped, s.waiting, s.dropped = s.waiting, s.dropped, nil, 0; len(text) == 0 {
		close(s.idle)
		s.idle = nil
	}
	return text, dropped
}

// Flush waits until all is written, but no longer than patience.
func (s *Spool) Flush(patience time.Duration) {
	s.mu.Lock()
	idle := s.idle
	s.mu.Unlock()
	if idle == nil {
		return
	}
	select {
	case <-idle:
	case <-time.After(patience):
	}
}
