package file

import (
	"errors"
	"io"
)

var errNothingYet = errors.New("nothing to read yet")

// A pipe reads a stream that may block on a goroutine of its own, so that Read never does.
type pipe struct {
	input   io.Closer
	chunks  chan chunk
	closed  chan struct{}
	current chunk
}

type chunk struct {
	bytes []byte
	err   error
}

func newPipe(input io.ReadCloser, wake func()) *pipe {
	const queued = 4
	p := &pipe{input: input, chunks: make(chan chunk, queued), closed: make(chan struct{})}
	go func() {
		var buffers [queued + 2][chunkBytes]byte // those queued, the one being read, and the one being filled
		for i := 0; ; i = (i + 1) % len(buffers) {
			n, err := input.Read(buffers[i][:])
			select {
			case p.chunks <- chunk{buffers[i][:n], err}:
				wake()
			case <-p.closed:
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return p
}

func (p *pipe) Read(into []byte) (int, error) {
	for len(p.current.bytes) == 0 {
		if p.current.err != nil {
			return 0, p.current.err
		}
		select {
		case p.current = <-p.chunks:
		default:
			return 0, errNothingYet
		}
	}
	n := copy(into, p.current.bytes)
	p.current.bytes = p.current.bytes[n:]
	return n, nil
}

func (p *pipe) Close() error {
	close(p.closed)
	return p.input.Close()
}
