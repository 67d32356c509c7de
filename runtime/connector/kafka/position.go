package kafka

import (
	"encoding/binary"
	"errors"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

const (
	// unplaced is the offset of a reader that has yet to learn where its partition starts.
	unplaced = -1
	// noEpoch is the leader epoch of a position that follows no record.
	noEpoch = -1
)

// A position is an offset, with what shows that it still means the same place.
type position struct {
	offset  int64
	epoch   int32 // of the leader that wrote the record before it
	topicID client.TopicID
}

// detail is the stored form of a Position's Detail, big-endian.
type detail struct {
	Version  uint8
	Unplaced bool
	Epoch    int32
	TopicID  client.TopicID
}

const detailVersion = 1

func (p position) encode() connector.Position {
	encoded, _ := binary.Append(nil, binary.BigEndian, detail{detailVersion, p.offset == unplaced, p.epoch, p.topicID}) // its size is fixed
	return connector.Position{Offset: max(p.offset, 0), Detail: encoded}
}

// decodePosition takes nil as the partition's start, and a bare offset on trust.
func decodePosition(at *connector.Position) (position, error) {
	if at == nil {
		return position{offset: unplaced, epoch: noEpoch}, nil
	}
	d := detail{Version: detailVersion, Epoch: noEpoch}
	size, _ := binary.Decode(at.Detail, binary.BigEndian, &d) // 0 if it is too short
	if size != len(at.Detail) || d.Version != detailVersion || at.Offset < 0 {
		return position{}, errors.New("its stored position is in an unknown format; run the release that wrote the state")
	}
	if d.Unplaced {
		return position{offset: unplaced, epoch: noEpoch}, nil
	}
	return position{at.Offset, d.Epoch, d.TopicID}, nil
}

// recreated reports whether two IDs of one topic name are both known, and differ.
func recreated(before, now client.TopicID) bool {
	return before != now && before != client.TopicID{} && now != client.TopicID{}
}
