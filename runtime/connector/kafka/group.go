package kafka

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

const (
	// heartbeat is the longest that a running job leaves its marks unchanged.
	heartbeat = 2 * time.Second
	// vigil is how long marks must stay unchanged for their job to count as dead.
	vigil = 2*heartbeat + time.Second

	markPrefix = "streamgen/"
	markFormat = markPrefix + "1 state=%q checkpoint=%d holder=%s since=%d beat=%d"
	// stopped is the beat of a job that has let go of the group.
	stopped = 0
)

// A mark is the metadata of the offset of each topic's first partition. It says who uses the group.
type mark struct {
	state      string
	checkpoint uint64
	holder     string // hashed
	since      int64  // when the holder started, in Unix nanoseconds
	beat       int64
}

func (m mark) String() string {
	return fmt.Sprintf(markFormat, m.state, m.checkpoint, m.holder, m.since, m.beat)
}

// precedes settles which of two running copies goes on.
func (m mark) precedes(other mark) bool {
	return cmp.Or(cmp.Compare(m.since, other.since), cmp.Compare(m.holder, other.holder)) < 0
}

// starts holds when each holder in this process first opened a source, so that all of a job's sources rank it alike.
var starts sync.Map

// A group is a source's consumer group, which remembers what state the job has.
type group struct {
	offsets *client.Group
	name    string
	topics  []string
	env     connector.Env
	own     mark
	closed  string          // follows the mark: see closedTimes
	heads   []client.Commit // of each topic, as last read
}

func newGroup(c *client.Client, name string, topics []string, env connector.Env) *group {
	holder := sha256.Sum256([]byte(env.State.Holder))
	since, _ := starts.LoadOrStore(holder, time.Now().UnixNano())
	own := mark{state: env.State.ID, checkpoint: env.State.Checkpoint, holder: fmt.Sprintf("%x", holder[:8]), since: since.(int64)}
	return &group{offsets: c.Group(name), name: name, topics: topics, env: env, own: own}
}

// marking reports whether this source writes the marks. In a cluster that falls to the shard that reads the first partitions.
func (g *group) marking() bool { return g.env.Shard == nil || g.env.Shard.Number == 0 }

// read returns the group's marks. What other programs have committed is not among them.
func (g *group) read(ctx context.Context) ([]mark, error) {
	heads, err := g.offsets.Heads(ctx, g.topics, false)
	if err != nil {
		return nil, g.explain(err)
	}
	g.heads = heads
	var marks []mark
	for _, head := range heads {
		var m mark
		if _, err := fmt.Sscanf(head.Metadata, markFormat, &m.state, &m.checkpoint, &m.holder, &m.since, &m.beat); err == nil {
			marks = append(marks, m)
		} else if strings.HasPrefix(head.Metadata, markPrefix) {
			marks = append(marks, mark{state: head.Metadata}) // another release's, so not known to be this state
		}
	}
	return marks, nil
}

// write commits offsets, by topic and partition, and if marking a fresh mark on each topic.
func (g *group) write(ctx context.Context, offsets map[string]map[int32]int64, beat int64) error {
	g.own.beat = beat
	var commits []client.Commit
	for _, head := range g.heads {
		head.Metadata = g.own.String() + g.closed
		if offset, ok := offsets[head.Topic][0]; ok {
			head.Offset = offset
		}
		if g.marking() {
			commits = append(commits, head)
		}
		for number, offset := range offsets[head.Topic] {
			if number != 0 {
				commits = append(commits, client.Commit{Topic: head.Topic, Partition: number, Offset: offset})
			}
		}
	}
	if len(commits) == 0 {
		return nil
	}
	return g.explain(g.offsets.Commit(ctx, commits))
}

// checkRivals fails if another run has marked the group, and has the better right to it.
func (g *group) checkRivals(ctx context.Context) error {
	marks, err := g.read(ctx)
	for _, m := range marks {
		switch {
		case m.holder == g.own.holder:
		case g.env.Shard != nil && m.state == g.own.state && m.checkpoint >= g.own.checkpoint:
			return fmt.Errorf("%w: the job has gone on without this cluster, as consumer group %s shows", connector.ErrFenced, g.name)
		case m.beat != stopped && m.precedes(g.own):
			return g.errSecondCopy()
		}
	}
	return err
}

// inspect refuses state that does not fit the group, and a second copy of a running job. It changes nothing.
func (g *group) inspect(ctx context.Context) error {
	var marks []mark
	read := func(ctx context.Context) (err error) {
		marks, err = g.read(ctx)
		return err
	}
	if err := persist(ctx, g.env, coordinatorPatience, read); err != nil {
		return err
	}
	if slices.ContainsFunc(marks, g.suspect) {
		g.env.Log.Info("waiting to see whether another copy of the job is running", "group", g.name, "for", vigil)
	}
	for began := time.Now(); slices.ContainsFunc(marks, g.suspect) && time.Since(began) < vigil; {
		backoff.Sleep(ctx, heartbeat/10)
		before := marks
		if err := persist(ctx, g.env, coordinatorPatience, read); err != nil {
			return err
		}
		if slices.ContainsFunc(marks, func(m mark) bool { return g.suspect(m) && !slices.Contains(before, m) }) {
			if g.env.DryRun {
				return nil
			}
			return g.errSecondCopy()
		}
	}
	for _, m := range marks {
		if err := g.misfit(m); err != nil {
			return err
		}
	}
	return nil
}

// suspect reports whether the verdict depends on the mark's job being alive.
func (g *group) suspect(m mark) bool {
	if g.env.DryRun { // a running job is ahead of any state that a check can see
		return m.beat != stopped && g.misfit(m) != nil
	}
	return m.beat != stopped && m.holder != g.own.holder // a holder is one process at a time
}

func (g *group) misfit(m mark) error {
	switch {
	case m.state != g.own.state:
		return fmt.Errorf("the job's state is missing, or is not the one that consumer group %s has been used with, so rows could be lost or written twice.\n%s", g.name, restoreOrStartOver)
	case m.checkpoint > g.own.checkpoint:
		return fmt.Errorf("the job's state is older than what it has committed: it has checkpoint %d, and consumer group %s has seen checkpoint %d.\n%s", g.own.checkpoint, g.name, m.checkpoint, restoreOrStartOver)
	}
	return nil
}

// claim marks the group, and leaves its offsets as they are.
func (g *group) claim(ctx context.Context) error {
	var occupied error
	err := persist(ctx, g.env, coordinatorPatience, func(ctx context.Context) error {
		err := g.write(ctx, nil, time.Now().UnixNano())
		if errors.Is(err, client.ErrGroupHasMembers) {
			occupied, err = err, nil
		}
		return err
	})
	return cmp.Or(err, occupied)
}

var errSecondCopy = errors.New("this is a second copy of a running job")

func (g *group) errSecondCopy() error {
	return fmt.Errorf("%w: another is using consumer group %s, and runs on.\nStop that one first, or give this one a new kafka.group and an empty state folder.", errSecondCopy, g.name) //nolint:staticcheck // sentences for the user
}

func (g *group) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, client.ErrGroupDenied):
		return fmt.Errorf("not authorized to use consumer group %s; grant the job's user Read on it, or change kafka.group: %w", g.name, err)
	case errors.Is(err, client.ErrGroupHasMembers):
		return fmt.Errorf("another program's consumers are in group %s; stop them, or change kafka.group: %w", g.name, err)
	}
	return fmt.Errorf("cannot use consumer group %s: %w", g.name, err)
}
