// Package client sends kmsg requests over kafka-go's connections, which is where TLS and SASL belong.
// It knows versions, metadata and what may be retried.
package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/internal/tlsconfig"
)

// versions are those that this package speaks. Kafka 2.8 has the lower of each pair.
var versions = map[kmsg.Key]struct{ min, max int16 }{
	kmsg.Fetch:                {12, fetchByID},
	kmsg.ListOffsets:          {6, 6},
	kmsg.Metadata:             {10, 12},
	kmsg.OffsetForLeaderEpoch: {4, 4},
	kmsg.DescribeConfigs:      {4, 4},
	kmsg.FindCoordinator:      {3, 3},
	kmsg.OffsetCommit:         {8, 8},
	kmsg.OffsetFetch:          {7, 7},
	kmsg.DeleteGroups:         {2, 2},
	kmsg.JoinGroup:            {7, 7},
	kmsg.SyncGroup:            {5, 5},
	kmsg.Heartbeat:            {4, 4},
	kmsg.LeaveGroup:           {4, 4},
	kmsg.CreateTopics:         {5, 7},
	kmsg.DeleteTopics:         {5, 5},
	kmsg.DeleteRecords:        {2, 2},
	kmsg.Produce:              {9, 9},
	kmsg.InitProducerID:       {4, 4},
	kmsg.AddPartitionsToTxn:   {3, 3},
	kmsg.AddOffsetsToTxn:      {3, 3},
	kmsg.TxnOffsetCommit:      {3, 3},
	kmsg.EndTxn:               {3, 3},
	kmsg.DescribeProducers:    {0, 0},
	kmsg.DescribeTransactions: {0, 0}, // from Kafka 3.0
}

const (
	dialTimeout = 4 * time.Second
	// maxResends is more than the connections that a client keeps to one broker, all of which may have expired.
	maxResends = 8
)

// A Client talks to one cluster, from any goroutine.
type Client struct {
	transport *kafkago.Transport
	formatter *kmsg.RequestFormatter
	seeds     []string
	admitted  atomic.Bool // a broker has answered, so the credentials were right

	mu      sync.Mutex
	brokers []string                             // as the cluster last listed them
	turn    int                                  // rotates who is asked for metadata
	offered map[string]*kmsg.ApiVersionsResponse // by address
}

// New returns a client that finds its cluster through the seeds. It does not connect yet.
func New(seeds []string, clientID string, security config.KafkaSecurity) (*Client, error) {
	encryption, err := tlsconfig.Load("kafka.tls", security.TLS)
	if err != nil {
		return nil, err
	}
	return &Client{
		transport: &kafkago.Transport{ClientID: clientID, DialTimeout: dialTimeout, MetadataTopics: []string{}, TLS: encryption, SASL: mechanism(security.SASL)},
		formatter: kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID)),
		seeds:     seeds,
		offered:   map[string]*kmsg.ApiVersionsResponse{},
	}, nil
}

// Close drops the connections. Every call must have returned.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Call sends one request to the broker at addr, in the newest version that both sides know.
func Call[Response kmsg.Response](ctx context.Context, c *Client, addr string, req kmsg.Request) (Response, error) {
	var none Response
	if err := c.negotiate(ctx, addr, req); err != nil {
		return none, err
	}
	resp, err := c.call(ctx, addr, req)
	if err != nil {
		return none, err
	}
	return resp.(Response), nil
}

func (c *Client) call(ctx context.Context, addr string, req kmsg.Request) (kmsg.Response, error) {
	resp := req.ResponseKind()
	err := c.send(ctx, addr, req, func(in *stream) error {
		body := make([]byte, in.left)
		if in.fill(body); in.err != nil {
			return in.err
		}
		return resp.ReadFrom(body)
	})
	return resp, err
}

// send makes one exchange. If ctx ends first, decode may still be running when it returns.
func (c *Client) send(ctx context.Context, addr string, req kmsg.Request, decode func(*stream) error) error {
	e := &exchange{
		ctx:      ctx,
		key:      req.Key(),
		request:  c.formatter.AppendRequest(nil, req, correlationID),
		flexible: req.IsFlexible(),
		decode:   decode,
	}
	_, err := c.transport.RoundTrip(ctx, kafkago.TCP(addr), e)
	// The transport never renews a login. The broker hangs up on the first request after it expires, without acting on it.
	for resends := 0; c.transport.SASL != nil && errors.Is(err, errHungUp) && resends < maxResends; resends++ {
		_, err = c.transport.RoundTrip(ctx, kafkago.TCP(addr), e)
	}
	if err == nil {
		c.admitted.Store(true)
		return nil
	}
	// Wrong settings stop a job at once, but a running one waits for the cluster to be mended.
	switch _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); {
	case untrusted && !c.admitted.Load():
		err = fmt.Errorf("%w: %w", ErrUntrusted, err)
	case errors.Is(err, ErrLogin) && c.admitted.Load():
		err = errLoginLapsed
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.offered, addr) // it may come back as another release
	return fmt.Errorf("broker %s: %w", addr, err)
}

var (
	// ErrUntrusted says that the first broker reached has a certificate that does not verify.
	ErrUntrusted   = errors.New("its certificate is not trusted")
	errOldBroker   = errors.New("only Kafka 2.8 and later are supported")
	errLoginLapsed = errors.New("the login failed, though it worked before; if the password has changed, restart the job with the new one")
)

// negotiate sets the request's version. The transport's own negotiation stops at those that kafka-go can encode.
func (c *Client) negotiate(ctx context.Context, addr string, req kmsg.Request) error {
	c.mu.Lock()
	offered := c.offered[addr]
	c.mu.Unlock()
	if offered == nil {
		resp, err := c.call(ctx, addr, kmsg.NewPtrApiVersionsRequest())
		if err != nil {
			return err
		}
		offered = resp.(*kmsg.ApiVersionsResponse)
		if err := Code(offered.ErrorCode); err != nil {
			return fmt.Errorf("broker %s: %w", addr, err)
		}
		c.mu.Lock()
		c.offered[addr] = offered
		c.mu.Unlock()
	}
	key := kmsg.Key(req.Key())
	ours := versions[key]
	for _, theirs := range offered.ApiKeys {
		if version := min(ours.max, theirs.MaxVersion); theirs.ApiKey == req.Key() && version >= max(ours.min, theirs.MinVersion) {
			req.SetVersion(version)
			return nil
		}
	}
	return fmt.Errorf("broker %s lacks version %d of the %s request: %w", addr, ours.min, key.Name(), errOldBroker)
}
