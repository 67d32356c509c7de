package sinktest

import (
	"io"
	"net"
	"sync/atomic"
	"time"
)

// A Hook sees each packet from the sink before the server does, and may change it.
// If it returns false the packet is not passed on, the sink is cut off, and the connection to the server is the hook's.
type Hook func(packet []byte, sink, server net.Conn) bool

// Intercept puts a proxy on loopback between the server and the sinks that are opened from now on.
func (s *Sink) Intercept(hook Hook) {
	s.t.Helper()
	s.aim(s.proxy(hook), "")
}

func (s *Sink) proxy(hook Hook) (address string) {
	s.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			sink, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(sink, s.Place.Address, hook)
		}
	}()
	return listener.Addr().String()
}

func relay(sink net.Conn, address string, hook Hook) {
	defer sink.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	watched := &serverConn{Conn: server, answered: make(chan struct{}, 1)}
	go func() {
		_, _ = io.Copy(sink, watched)
		sink.Close()
	}()
	buffer := make([]byte, 1<<16)
	for err == nil {
		var n int
		if n, err = sink.Read(buffer); err == nil {
			if !hook(buffer[:n], sink, watched) {
				return
			}
			_, err = server.Write(buffer[:n])
		}
	}
	server.Close()
}

// A serverConn tells when the server has said something, or hung up.
type serverConn struct {
	net.Conn
	answered chan struct{}
	muted    atomic.Bool // its next answer is lost, and the connection with it
}

func (c *serverConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.muted.Load() {
		n, err = 0, io.EOF
	}
	select {
	case c.answered <- struct{}{}:
	default:
	}
	return n, err
}

// deliver sends what a sink that is gone had sent, lets the server act on it, and hangs up.
func deliver(packet []byte, server net.Conn) {
	defer server.Close()
	answered := server.(*serverConn).answered
	select {
	case <-answered:
	default:
	}
	_, _ = server.Write(packet)
	select {
	case <-answered:
	case <-time.After(time.Second): // the packet was only a part of a request
	}
}

// A tripwire picks one packet out of those to come.
type tripwire struct{ left atomic.Int32 }

// set picks the nth from now, counted from 1.
func (w *tripwire) set(n int) { w.left.Store(int32(n)) }

// trips counts a packet.
func (w *tripwire) trips() bool { return w.left.Add(-1) == 0 }

// clear reports whether the packet came.
func (w *tripwire) clear() bool { return w.left.Swap(0) <= 0 }
