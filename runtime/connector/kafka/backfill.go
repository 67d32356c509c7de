package kafka

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

const (
	// closedTag follows a mark, where a release that does not know it stops reading.
	closedTag = " closed/1="
	// maxClosed keeps a mark below the 4096 bytes that a broker allows by default.
	maxClosed = 120
)

// closedTimes are what a connector.Publisher is given, by the hash of each sink's name.
type closedTimes map[uint32]eventtime.Time

func sinkHash(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) }

// String lists the earliest first, so that those which it has no room for are judged by an earlier time than their own.
func (c closedTimes) String() string {
	hashes := slices.Sorted(maps.Keys(c))
	slices.SortStableFunc(hashes, func(a, b uint32) int { return cmp.Compare(c[a], c[b]) })
	var entries []string
	for _, hash := range hashes[:min(len(hashes), maxClosed)] {
		entries = append(entries, fmt.Sprintf("%x:%d", hash, int64(c[hash])))
	}
	return closedTag + strings.Join(entries, ",")
}

// parseClosed reads the times in a mark's text, if it has them.
func parseClosed(text string) (closedTimes, bool) {
	_, list, ok := strings.Cut(text, closedTag)
	list, _, _ = strings.Cut(list, " ")
	c := closedTimes{}
	for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		name, number, _ := strings.Cut(entry, ":")
		hash, badHash := strconv.ParseUint(name, 16, 32)
		t, badTime := strconv.ParseInt(number, 10, 64)
		if badHash != nil || badTime != nil {
			return nil, false
		}
		c[uint32(hash)] = eventtime.Time(t)
	}
	return c, ok
}

// of returns a sink's time. One that the job does not know may have been renamed, so it gets the earliest.
func (c closedTimes) of(sink string) eventtime.Time {
	if t, ok := c[sinkHash(sink)]; ok {
		return t
	}
	return slices.Min(slices.AppendSeq([]eventtime.Time{eventtime.Max}, maps.Values(c)))
}

func (c *committer) Publish(closed map[string]eventtime.Time) {
	times := closedTimes{}
	for sink, t := range closed {
		if other, clash := times[sinkHash(sink)]; !clash || t < other {
			times[sinkHash(sink)] = t
		}
	}
	c.noted.Lock()
	defer c.noted.Unlock()
	c.closed = times.String()
}

// Closed only reads the group.
func (s *source) Closed(ctx context.Context, sink string) (closed eventtime.Time, live bool, err error) {
	g := newGroup(s.client, s.groupName, s.names, s.env)
	err = persist(ctx, s.env, coordinatorPatience, func(ctx context.Context) error {
		_, err := g.read(ctx)
		return err
	})
	closed = eventtime.Max
	for _, head := range g.heads {
		if !strings.HasPrefix(head.Metadata, markPrefix) {
			continue
		}
		times, ok := parseClosed(head.Metadata)
		if !ok {
			return 0, true, fmt.Errorf("the job that uses consumer group %s does not say which windows it holds: it is just starting, or is from another release and must be upgraded", g.name)
		}
		closed, live = min(closed, times.of(sink)), true
	}
	return closed, live, err
}

// beginExcerpt starts a backfill's reader, which passes over only what cannot matter to it.
// The partition must have lost no record that was produced since Env.Retained, so it must still have an older one.
func (r *reader) beginExcerpt(ctx context.Context) error {
	a, since := r.source.atlas, r.source.env.Retained
	if err := r.begin(ctx, r.source.start); err != nil {
		return err
	}
	if r.skipped = 0; since.IsZero() {
		return nil
	}
	var oldest, first int64
	err := a.insist(ctx, func(ctx context.Context) (err error) {
		if first, _, err = r.locate(ctx, config.Start{Time: since}); err == nil {
			oldest, err = a.ask(ctx, r.part, oldestOffset)
		}
		return err
	})
	if err == nil && oldest > 0 && first <= oldest {
		return fmt.Errorf("retention has cut the range: it needs the records since %s, but %s has lost those below offset %d and keeps none that is older.\n"+
			"Give a later --from, or read an archive with --in %[4]s=GLOB. If no event of the range was among them, add --complete %[4]s",
			since.UTC().Format(time.RFC3339Nano), r.name, oldest, r.source.env.Name)
	}
	return err
}
