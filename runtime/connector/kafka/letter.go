package kafka

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

const (
	labelVersion = 1
	// pieceBytes is far below any topic's limit. Batches hold as many pieces as the topic takes.
	pieceBytes = 16 << 10

	receiptFormat = markPrefix + "1 epoch=%d checkpoint=%d name=%q"
)

// The kinds of record in the internal topic.
const (
	ofLetter = iota
	ofReceipt
)

var errUnknownFormat = errors.New("it is in an unknown format; run the release that wrote it")

// A label is the key of a record in the internal topic. It is stored big-endian.
type label struct {
	Version    uint8
	Kind       uint8
	From       uint16
	Checkpoint uint64
	Start      uint64 // of this piece in its letter
	Size       uint64 // of the whole letter
}

func decodeLabel(key []byte) (l label, err error) {
	if size, _ := binary.Decode(key, binary.BigEndian, &l); size != len(key) || l.Version != labelVersion {
		return l, errUnknownFormat
	}
	return l, nil
}

// enclose cuts a text into records for one partition.
func (o *outbox) enclose(to int, l label, text []byte) {
	l.Version, l.Size = labelVersion, uint64(len(text))
	for q := o.queues[to]; l.Start < l.Size; l.Start += pieceBytes {
		start := len(o.keys)
		o.keys, _ = binary.Append(o.keys, binary.BigEndian, l) // its size is fixed
		q.entries = append(q.entries, entry{key: o.keys[start:], value: text[l.Start:min(l.Start+pieceBytes, l.Size)]})
	}
}

// A receipt says who holds a shard and what it has published. Each transaction puts one in the ledger,
// and a copy in the shard's own partition, because Kafka forgets a group that lies unused for a week.
type receipt struct {
	epoch      uint64 // 0 if the shard has never been taken
	checkpoint uint64
	name       string
}

func (r receipt) String() string { return fmt.Sprintf(receiptFormat, r.epoch, r.checkpoint, r.name) }

func parseReceipt(text string) (r receipt, err error) {
	if _, err := fmt.Sscanf(text, receiptFormat, &r.epoch, &r.checkpoint, &r.name); err != nil {
		return r, client.Final(fmt.Errorf("the shard has published %.80q, but %w", text, errUnknownFormat))
	}
	return r, nil
}

// readReceipt returns the zero receipt if the ledger has none.
func readReceipt(ctx context.Context, ledger *client.Group, topic string, stable bool) (receipt, error) {
	heads, err := ledger.Heads(ctx, []string{topic}, stable)
	if err != nil || heads[0].Offset == client.NoOffset {
		return receipt{}, err
	}
	return parseReceipt(heads[0].Metadata)
}
