package client

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"syscall"
	"time"

	"github.com/segmentio/kafka-go/protocol"
)

const (
	// silenceTimeout is how long a broker may send nothing before its connection is given up.
	silenceTimeout = 15 * time.Second
	// maxResponseBytes is far above any real response, and below what the text "HTTP" reads as.
	maxResponseBytes = 1 << 30
	// correlationID is constant, since a connection carries one exchange at a time and is dropped if that fails.
	correlationID = 0x5347
)

var (
	errBadResponse = errors.New("its answer is not valid in Kafka's protocol")
	errHungUp      = errors.New("it closed the connection")
)

// An exchange is a request that does its own writing and reading on one of the transport's connections.
type exchange struct {
	ctx      context.Context
	key      int16
	request  []byte
	flexible bool
	decode   func(*stream) error
}

func (e *exchange) ApiKey() protocol.ApiKey                 { return protocol.ApiKey(e.key) } //nolint:revive // kafka-go's name
func (e *exchange) Required(map[protocol.ApiKey]int16) bool { return true }

func (e *exchange) RawExchange(rw io.ReadWriter) (protocol.Message, error) {
	conn := rw.(*protocol.Conn)
	// The transport would leave a cancelled exchange running.
	stop := context.AfterFunc(e.ctx, func() { _ = conn.Close() })
	err := e.run(conn)
	if !stop() {
		return nil, e.ctx.Err()
	}
	return e, err
}

func (e *exchange) run(conn *protocol.Conn) error {
	in := &stream{conn: conn, left: 8}
	in.extendDeadline()
	if _, err := conn.Write(e.request); err != nil {
		return err
	}
	size, id := int(in.int32()), in.int32()
	if errors.Is(in.err, io.EOF) || errors.Is(in.err, syscall.ECONNRESET) {
		return errHungUp
	}
	if in.err != nil {
		return in.err
	}
	if size < 4 || size > maxResponseBytes || id != correlationID {
		return errBadResponse
	}
	if in.left = size - 4; e.flexible {
		in.skipTags()
	}
	if err := e.decode(in); err != nil {
		return err
	}
	if in.skip(in.left); in.err != nil {
		return in.err
	}
	return conn.SetDeadline(time.Time{})
}

// A stream reads a response as it arrives. After its first error it yields zeros.
type stream struct {
	conn *protocol.Conn
	left int // bytes of the response
	err  error
	word [8]byte
}

func (s *stream) extendDeadline() { s.err = s.conn.SetDeadline(time.Now().Add(silenceTimeout)) }

// has reports whether n more bytes can be read.
func (s *stream) has(n int) bool {
	if s.err == nil && (n < 0 || n > s.left) {
		s.err = errBadResponse
	}
	return s.err == nil
}

func (s *stream) fill(b []byte) {
	const progress = 64 << 10 // a slow link is not a silent one
	for len(b) > 0 && s.has(len(b)) {
		var n int
		n, s.err = s.conn.Read(b)
		if s.err == nil && s.left/progress != (s.left-n)/progress {
			s.extendDeadline()
		}
		b, s.left = b[n:], s.left-n
	}
	clear(b)
}

func (s *stream) skip(n int) {
	if s.has(n) {
		_, s.err = s.conn.Discard(n)
		s.left -= n
	}
}

func (s *stream) next(n int) []byte {
	s.fill(s.word[:n])
	return s.word[:n]
}

func (s *stream) int16() int16 { return int16(binary.BigEndian.Uint16(s.next(2))) }
func (s *stream) int32() int32 { return int32(binary.BigEndian.Uint32(s.next(4))) }
func (s *stream) int64() int64 { return int64(binary.BigEndian.Uint64(s.next(8))) }

func (s *stream) ReadByte() (byte, error) {
	b := s.next(1)[0]
	return b, s.err
}

func (s *stream) uvarint() int {
	n, err := binary.ReadUvarint(s)
	if err != nil {
		s.err = err
		return 0
	}
	return int(n)
}

// length reads that of a compact array, string or byte field, taking null as empty.
func (s *stream) length() int {
	if n := s.uvarint(); n != 0 && s.has(n-1) {
		return n - 1
	}
	return 0
}

func (s *stream) skipTags() {
	for n := s.uvarint(); n > 0 && s.err == nil; n-- {
		s.uvarint()
		s.skip(s.uvarint())
	}
}
