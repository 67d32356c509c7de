package connector

import (
	"context"
	"time"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A WindowColumn is the column of a table's key that says which fixed window a row is of.
type WindowColumn struct {
	Step   string // that makes the windows
	Column int
	Start  bool          // it holds the window's start rather than its end
	Unit   time.Duration // of a column that is a number
}

// Replaced is the rows that a backfill replaces: those whose window column is from First to Last, both included.
type Replaced struct {
	WindowColumn
	First, Last time.Time
}

// A Sweeper is a Writer that can find the rows of SinkEnv.Replaced.
type Sweeper interface {
	// Sweep deletes those that it has not been given since it was opened, and returns their number.
	Sweep(ctx context.Context) (int, error)
}

// A Publisher is a Committer that also tells backfills which windows the job has let go of.
type Publisher interface {
	// Publish notes, by sink, the time by which the windows end that the job will never write again. It does not block.
	Publish(closed map[string]eventtime.Time)
}

// A Witness is a Source that can read what a live job has given its Publisher.
type Witness interface {
	// Closed returns that time for a sink. It is not live if no job with state has used the source.
	Closed(ctx context.Context, sink string) (closed eventtime.Time, live bool, err error)
}
