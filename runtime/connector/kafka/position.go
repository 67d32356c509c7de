package kafka

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

const (
	// noEpoch is the leader epoch of a position that follows no record.
	noEpoch = -1
	// untilFirstRecord stands for a Batch.Skipped that the first record read will tell.
	untilFirstRecord = -1

	detailVersion = 1
)

// A detail shows that an offset still means the same place. It is stored big-endian.
type detail struct {
	Version uint8
	Epoch   int32 // of the leader that wrote the record before it
	TopicID client.TopicID
	Skipped int64 // what no batch has reported yet
}

func (d detail) encode() []byte {
	encoded, _ := binary.Append(nil, binary.BigEndian, d) // its size is fixed
	return encoded
}

// decodeDetail takes a bare offset on trust.
func decodeDetail(at *connector.Position) (detail, error) {
	d := detail{Version: detailVersion, Epoch: noEpoch}
	size, _ := binary.Decode(at.Detail, binary.BigEndian, &d) // 0 if it is too short
	if size != len(at.Detail) || d.Version != detailVersion || at.Offset < 0 {
		return d, errors.New("its stored position is in an unknown format; run the release that wrote the state")
	}
	return d, nil
}

// skippedBefore gives Batch.Skipped, once the first record's timestamp is known.
func skippedBefore(skipped, first int64) int64 {
	switch {
	case skipped != untilFirstRecord:
		return skipped
	case first == connector.NoTimestamp:
		return time.Now().UnixMilli() + 1
	}
	return max(first, 0) + 1
}

// recreated reports whether two IDs of one topic name are both known, and differ.
func recreated(before, now client.TopicID) bool {
	return before != now && before != client.TopicID{} && now != client.TopicID{}
}
