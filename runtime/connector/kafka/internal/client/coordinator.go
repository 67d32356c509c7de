package client

import (
	"context"
	"net"
	"strconv"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

// The kinds of coordinator.
const (
	ofGroup       = 0
	ofTransaction = 1
)

// busyPause is about how long a coordinator takes to write a transaction's markers.
const busyPause = 5 * time.Millisecond

// A coordinator is the broker in charge of one group or transactional id. It serves one goroutine at a time.
type coordinator struct {
	client *Client
	kind   int8
	key    string
	addr   string // empty until it is found, and after any failure
}

// ask sends req to the coordinator, and again for as long as that is finishing a transaction.
// read takes what it needs from a response, and returns its first error code.
func ask[Response kmsg.Response](ctx context.Context, co *coordinator, req kmsg.Request, read func(Response) int16) error {
	for tries := time.Duration(1); ; tries++ {
		if err := co.find(ctx); err != nil {
			return err
		}
		resp, err := Call[Response](ctx, co.client, co.addr, req)
		if err == nil {
			err = Code(read(resp))
		}
		if Is(err, kafkago.ConcurrentTransactions) && tries < 40 && backoff.Sleep(ctx, tries*busyPause) {
			continue
		}
		if err != nil {
			co.addr = ""
		}
		return err
	}
}

func (co *coordinator) find(ctx context.Context) error {
	if co.addr != "" {
		return nil
	}
	resp, err := askAny[*kmsg.FindCoordinatorResponse](ctx, co.client, func() kmsg.Request {
		return &kmsg.FindCoordinatorRequest{CoordinatorKey: co.key, CoordinatorType: co.kind}
	})
	if err != nil {
		return err
	}
	if resp.ErrorCode == 0 {
		co.addr = net.JoinHostPort(resp.Host, strconv.Itoa(int(resp.Port)))
	}
	return Code(resp.ErrorCode)
}
