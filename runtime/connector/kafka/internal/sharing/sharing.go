// Package sharing is what the instances of a cluster tell the leader of their group, and how it shares the shards out.
package sharing

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// version is that of bids and shares, which are JSON. Any later one must keep Version, Name, Standing, Started and Refusal.
const version = 1

// Standing ranks instances when their terms differ.
type Standing int

// The standings, from the weakest.
const (
	Newcomer Standing = iota
	Expelled          // it was admitted, but its session ran out
	Admitted
)

// A Bid is an instance's metadata in the group.
type Bid struct {
	Version  int
	Name     string
	Terms    map[string]string
	Standing Standing
	Started  int64 // in Unix nanoseconds
	Shards   []int // that it was last given
	Given    int32 // the generation that gave them
	Round    int   // a coordinator shares out again only for metadata that has changed
}

// A Share is the leader's answer to a bid.
type Share struct {
	Version   int
	Refusal   string `json:",omitempty"`
	Shards    []int
	Count     int
	Instances int // 0 if the leader was itself refused, and left the sharing to the next
}

// Encode returns the bid as the group carries it.
func (b Bid) Encode() []byte {
	b.Version = version
	encoded, _ := json.Marshal(b) // it has no value that could fail
	return encoded
}

// DecodeShare reads a member's assignment.
func DecodeShare(encoded []byte) (s Share, err error) {
	if err := json.Unmarshal(encoded, &s); err != nil {
		return s, fmt.Errorf("the leader's assignment cannot be read: %w", err)
	}
	if s.Version != version && s.Refusal == "" && s.Instances > 0 {
		return s, fmt.Errorf("the leader's assignment is in format %d, and this release reads format %d", s.Version, version)
	}
	return s, nil
}

type member struct {
	Bid
	id    string
	share Share
}

// Decide answers each member's bid. It asks count only if the leader is admitted, since other terms may give another count.
func Decide(bids map[string][]byte, leader string, count func() (int, error)) (map[string][]byte, error) {
	var members, admitted []*member
	for id, encoded := range bids {
		m := &member{id: id, share: Share{Version: version}}
		_ = json.Unmarshal(encoded, &m.Bid) // what is not of this version is refused for that
		members = append(members, m)
	}
	slices.SortFunc(members, func(a, b *member) int {
		return cmp.Or(cmp.Compare(b.Standing, a.Standing), cmp.Compare(a.Started, b.Started), cmp.Compare(a.id, b.id))
	})
	for _, m := range members {
		if m.share.Refusal = m.conflict(members[0].Bid); m.share.Refusal == "" {
			admitted = append(admitted, m)
		}
	}
	if slices.ContainsFunc(admitted, func(m *member) bool { return m.id == leader }) {
		shards, err := count()
		if err != nil {
			return nil, err
		}
		deal(admitted, shards)
	}
	shares := map[string][]byte{}
	for _, m := range members {
		shares[m.id], _ = json.Marshal(m.share) // it has no value that could fail
	}
	return shares, nil
}

// conflict says why an instance cannot work with the first, or is empty.
func (b Bid) conflict(first Bid) string {
	const wayOut = "Start it as the others were started, or stop all of them first."
	if b.Version != first.Version {
		return fmt.Sprintf("this instance's release of streamgen cannot work with that of instance %s, which was there first.\n%s", first.Name, wayOut)
	}
	terms := slices.AppendSeq(slices.Collect(maps.Keys(b.Terms)), maps.Keys(first.Terms))
	slices.Sort(terms)
	for _, term := range terms {
		if b.Terms[term] != first.Terms[term] {
			return fmt.Sprintf("this instance's %s differs from that of instance %s, which was there first.\n%s", term, first.Name, wayOut)
		}
	}
	return ""
}

// deal gives the members shares that differ by at most one, and moves as few shards as that allows.
func deal(members []*member, count int) {
	holders := make([]*member, count)
	for _, m := range members {
		m.share.Count, m.share.Instances = count, len(members)
		for _, shard := range m.Shards {
			if 0 <= shard && shard < count && (holders[shard] == nil || m.Given > holders[shard].Given) {
				holders[shard] = m
			}
		}
	}
	var free []int
	for shard, m := range holders {
		if m == nil {
			free = append(free, shard)
		} else {
			m.share.Shards = append(m.share.Shards, shard)
		}
	}
	slices.SortStableFunc(members, func(a, b *member) int { return cmp.Compare(len(b.share.Shards), len(a.share.Shards)) })
	due := func(i int) int { return (count + len(members) - 1 - i) / len(members) } // the larger shares come first
	for i, m := range members {
		if held := m.share.Shards; len(held) > due(i) {
			m.share.Shards, free = held[:due(i)], append(free, held[due(i):]...)
		}
	}
	for i, m := range members {
		lack := due(i) - len(m.share.Shards)
		m.share.Shards, free = append(m.share.Shards, free[:lack]...), free[lack:]
		slices.Sort(m.share.Shards)
	}
}
