package file

import "sync/atomic"

// seatCount is how many input files the process keeps open between reads, well within the usual limit of 1,024.
const seatCount = 256

var seatsTaken atomic.Int64

// A seat lets a file stay open. Without one, it is opened again each time that more of it is needed.
type seat struct {
	weight int64 // more than 1 if an open file takes much memory
	wanted bool
	held   bool
}

// newSeat is for one of so many files. Each is glanced at to learn its time, and most then wait for long,
// so in a crowd only a file that is opened a second time asks for a seat.
func newSeat(weight int64, files int) seat {
	return seat{weight: weight, wanted: weight*int64(files) <= seatCount}
}

// take is called when the file is opened.
func (s *seat) take() {
	if s.wanted {
		if s.held = seatsTaken.Add(s.weight) <= seatCount; !s.held {
			seatsTaken.Add(-s.weight)
		}
	}
	s.wanted = true
}

func (s *seat) leave() {
	if s.held {
		s.held = false
		seatsTaken.Add(-s.weight)
	}
}
