package file

import (
	"errors"
	"fmt"
	"os"
	"sync"
)

// A spill holds chunks that were read ahead, in a temporary file.
type spill struct {
	mu    sync.Mutex
	file  *os.File // nil until it is needed
	named bool     // the system would not remove it while it is open
	end   int64
	free  []int64
}

// put returns where it has written at most chunkBytes.
func (s *spill) put(chunk []byte) (at int64, err error) {
	if at, err = s.reserve(); err == nil {
		_, err = s.file.WriteAt(chunk, at)
	}
	if err != nil {
		err = fmt.Errorf("keeping what was read ahead: %w; make room, or set TMPDIR to another folder", err)
	}
	return at, err
}

func (s *spill) reserve() (at int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "streamgen-ahead-"); err != nil {
			return 0, err
		}
		s.named = os.Remove(s.file.Name()) != nil
	}
	if n := len(s.free); n > 0 {
		at, s.free = s.free[n-1], s.free[:n-1]
	} else {
		at, s.end = s.end, s.end+chunkBytes
	}
	return at, nil
}

func (s *spill) release(at int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free = append(s.free, at)
}

func (s *spill) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if s.named {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}
