package client

import (
	"context"
	"errors"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	protocolType, protocolName = "streamgen", "shards"
	// rebalanceTimeout is below silenceTimeout, so that a coordinator that waits for members does not look dead.
	rebalanceTimeout = 10 * time.Second
)

// What a coordinator may say to a member.
var (
	ErrExpelled      error = kafkago.UnknownMemberId
	ErrSession       error = kafkago.InvalidSessionTimeout
	ErrOtherProtocol error = kafkago.InconsistentGroupProtocol
)

// MustRejoin reports whether a member's generation is over.
func MustRejoin(err error) bool {
	return Is(err, ErrExpelled, kafkago.RebalanceInProgress, kafkago.IllegalGeneration)
}

// A Seat is a member's place in one generation of a group. Its zero value is that of a newcomer.
type Seat struct {
	Member     string
	Generation int32
}

// Join waits for the next generation, and moves the seat to it. If that makes it the leader, it returns each member's metadata.
func (g *Group) Join(ctx context.Context, seat *Seat, session time.Duration, metadata []byte) (members map[string][]byte, err error) {
	req := &kmsg.JoinGroupRequest{
		Group: g.key, MemberID: seat.Member, SessionTimeoutMillis: int32(session.Milliseconds()), RebalanceTimeoutMillis: int32(rebalanceTimeout.Milliseconds()),
		ProtocolType: protocolType, Protocols: []kmsg.JoinGroupRequestProtocol{{Name: protocolName, Metadata: metadata}},
	}
	var answer *kmsg.JoinGroupResponse
	err = ask(ctx, &g.coordinator, req, func(resp *kmsg.JoinGroupResponse) int16 {
		answer = resp
		return resp.ErrorCode
	})
	if errors.Is(err, kafkago.MemberIDRequired) && seat.Member == "" && answer.MemberID != "" {
		seat.Member = answer.MemberID
		return g.Join(ctx, seat, session, metadata)
	}
	if err != nil {
		return nil, err
	}
	if *seat = (Seat{answer.MemberID, answer.Generation}); answer.LeaderID == answer.MemberID {
		members = map[string][]byte{}
		for _, m := range answer.Members {
			members[m.MemberID] = m.ProtocolMetadata
		}
	}
	return members, nil
}

// Sync returns the member's assignment. The leader gives those of all members.
func (g *Group) Sync(ctx context.Context, seat Seat, assignments map[string][]byte) (own []byte, err error) {
	req := &kmsg.SyncGroupRequest{Group: g.key, MemberID: seat.Member, Generation: seat.Generation, ProtocolType: new(protocolType), Protocol: new(protocolName)}
	for member, assignment := range assignments {
		req.GroupAssignment = append(req.GroupAssignment, kmsg.SyncGroupRequestGroupAssignment{MemberID: member, MemberAssignment: assignment})
	}
	err = ask(ctx, &g.coordinator, req, func(resp *kmsg.SyncGroupResponse) int16 {
		own = resp.MemberAssignment
		return resp.ErrorCode
	})
	return own, err
}

// Heartbeat keeps the member's session alive, and succeeds only while its generation lasts.
func (g *Group) Heartbeat(ctx context.Context, seat Seat) error {
	req := &kmsg.HeartbeatRequest{Group: g.key, MemberID: seat.Member, Generation: seat.Generation}
	return ask(ctx, &g.coordinator, req, func(resp *kmsg.HeartbeatResponse) int16 { return resp.ErrorCode })
}

// Leave ends the member's session, if it has one.
func (g *Group) Leave(ctx context.Context, seat Seat) error {
	if seat.Member == "" {
		return nil
	}
	req := &kmsg.LeaveGroupRequest{Group: g.key, Members: []kmsg.LeaveGroupRequestMember{{MemberID: seat.Member}}}
	if err := ask(ctx, &g.coordinator, req, func(resp *kmsg.LeaveGroupResponse) int16 { return resp.ErrorCode }); !errors.Is(err, ErrExpelled) {
		return err
	}
	return nil
}
