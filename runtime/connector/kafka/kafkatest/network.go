package kafkatest

import (
	"net"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kfake"
)

// A Network carries an embedded cluster's connections, so that a test can break them.
type Network struct {
	state atomic.Int32

	mu    sync.Mutex
	conns []net.Conn
}

const (
	up = iota
	cut
	silent
)

// Option puts an embedded cluster on the network.
func (n *Network) Option() kfake.Opt {
	return kfake.ListenFn(func(network, address string) (net.Listener, error) {
		l, err := net.Listen(network, address)
		return listener{l, n}, err
	})
}

// Cut closes every connection, and each new one.
func (n *Network) Cut() { n.reset(cut) }

// Silence swallows what the brokers send, and leaves the connections open.
func (n *Network) Silence() { n.state.Store(silent) }

// Mend closes the connections that are left, and lets new ones work.
func (n *Network) Mend() { n.reset(up) }

func (n *Network) reset(state int32) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, c := range n.conns {
		_ = c.Close()
	}
	n.conns = nil
	n.state.Store(state)
}

type listener struct {
	net.Listener
	network *Network
}

func (l listener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	n := l.network
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.conns = append(n.conns, c); n.state.Load() == cut {
		_ = c.Close()
	}
	return conn{c, n}, nil
}

type conn struct {
	net.Conn
	network *Network
}

func (c conn) Write(b []byte) (int, error) {
	if c.network.state.Load() == silent {
		return len(b), nil
	}
	return c.Conn.Write(b)
}
