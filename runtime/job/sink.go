package job

import (
	"time"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/internal/inproc"
)

// A Sink is the way out of a go sink. Set its callbacks before Run.
//
// No two callbacks of a job run at once, and the job waits for each. An error or a panic stops it.
// After a crash, what followed the last checkpoint may come again.
type Sink[T any] struct{ outlet *inproc.Sink[T] }

// Updates is for generated code. It says how a sink's rows replace earlier ones.
type Updates[T any] struct {
	Key      binwire.Func[T]
	Deletes  bool
	Database bool
}

// NewSink is for generated code.
func NewSink[T any](j *Job, name string, u *Updates[T]) *Sink[T] {
	s := inproc.NewSink[T](name, j.Handles())
	if u != nil {
		s.Key, s.Deletes, s.Database = u.Key, u.Deletes, u.Database
	}
	j.Handles().Sinks[name] = s
	return &Sink[T]{s}
}

// Name returns the name that job.yaml gives the sink.
func (s *Sink[T]) Name() string { return s.outlet.Name }

// OnRow sets what takes each row, which is its to keep, with its event time.
func (s *Sink[T]) OnRow(take func(row T, at time.Time) error) { s.outlet.OnRow = take }

// OnDelete sets what is told that a row of an updating stream has stopped existing. Only the key's fields are set.
func (s *Sink[T]) OnDelete(take func(key T, at time.Time) error) { s.outlet.OnDelete = take }

// OnWatermark sets what is told that all rows before t have come, but for late events and corrections.
// At the end of the input, t is EndOfTime.
func (s *Sink[T]) OnWatermark(take func(t time.Time) error) { s.outlet.OnWatermark = take }

// EndOfTime returns the watermark of input that has ended.
func EndOfTime() time.Time { return eventtime.Max.UTC() }
