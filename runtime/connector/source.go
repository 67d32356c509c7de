// Package connector is the contract between the engine and the systems that it reads and writes.
// Each system has a package below this one, which a binary links only if its job names it.
package connector

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

const (
	// MaxRecordBytes is the size of the largest valid record.
	MaxRecordBytes = 16 << 20
	// BatchRecords is the most records that a batch holds.
	BatchRecords = 512
	// NoTimestamp is the Timestamp of a record that has none.
	NoTimestamp = math.MaxInt64
)

// ErrTooLarge is why a record over MaxRecordBytes is invalid.
var ErrTooLarge = errors.New("the record is larger than 16 MiB")

// Env is what a connector may know about the run.
type Env struct {
	Job  string
	Name string // of the source or sink
	// FirstName is the name that a sink had before any rename, under which it keeps its records outside the state.
	FirstName string
	Bounded   bool   // sources end where their input ends now
	DryRun    bool   // opening only checks, and changes nothing
	Resumed   bool   // the state has positions of this source, so a partition without one is new and is read from its start
	Reset     bool   // --reset names it: what was lost is given up, rather than stopping the job
	Format    Format // nil for JSON
	State     State
	Shard     *Shard // nil unless the run is one of a cluster
	Log       *slog.Logger

	// Backfill is set if the source starts where nothing before can matter, so that no batch has Skipped.
	// It then refuses a partition that may have lost records which were produced since Retained, unless that is zero.
	Backfill bool
	Retained time.Time
}

// State identifies a run's checkpoints. It is zero for a run that keeps none, and so must leave the live job alone.
type State struct {
	ID         string // of the history of checkpoints
	Checkpoint uint64 // the one restored, or 0
	Holder     string // the machine and folder, which only one process can hold at a time
}

// OpenSource connects to a source.
type OpenSource func(ctx context.Context, settings *config.Source, env Env) (Source, error)

// A Source is a set of partitions. Its methods may block.
type Source interface {
	Partitions(ctx context.Context) ([]Partition, error)
	// Read starts reading a partition, from its start if at is nil.
	// The reader calls wake, from any goroutine, when Poll has something new to say.
	Read(ctx context.Context, p Partition, at *Position, wake func()) (Reader, error)
	// Close stops all of the source's readers.
	Close() error
}

// A Committer is a Source that publishes how far the job has got. Opening one with a State refuses
// state that is missing or older than what was published, and a second copy of a running job.
type Committer interface {
	// Commit notes the positions, by partition name, of a checkpoint that is complete. It does not block;
	// Close tries briefly to publish the last.
	Commit(checkpoint uint64, positions map[string]Position)
}

// A Partition is a sequence of records that is read in order.
type Partition struct {
	Name   string // stable across runs, and fit for messages
	Topic  string // or the file's path
	Number int
	Rank   int  // orders the source's partitions; below 1<<24
	Lines  bool // offsets count the lines of a text, from 0
}

// A Position is where reading resumes.
type Position struct {
	Offset int64  // of the next record
	Detail []byte // whatever else the connector needs, in a versioned format of its own
}

// A Reader yields one partition's records to one goroutine at a time.
type Reader interface {
	// Poll fills the empty batch as far as it has Room, without waiting for input.
	// Their bytes stay valid until the next Poll. An error stops the job: what can be retried is not one.
	Poll(batch *Batch) (Status, error)
	// Position is just past the last record polled. It is exact from the moment that Read returns.
	Position() Position
}

// Status says what a Poll found.
type Status int

const (
	// Waiting means that there is no record yet, though the partition may have some: it is being fetched or is unreachable.
	Waiting Status = iota
	// Ready means that the reader moved on, and the batch holds the records that it passed, if any.
	Ready
	// CaughtUp means that the partition is confirmed to have nothing more for now.
	CaughtUp
	// Finished means that the partition will never have more.
	Finished
)

// A Batch is a run of records from one partition.
type Batch struct {
	Records []Record
	// Limit, if set, asks for fewer records than BatchRecords.
	Limit int
	// Skipped is set in the first batch with records after some that the job will never read: a start in mid-topic,
	// or a reset. Those were produced before this time, in Unix milliseconds.
	Skipped int64
	// Current is set if no record is left that was there when reading began. Later ones may keep it from being CaughtUp.
	Current bool
	// CSV is the header of the file that the records are from, if it has one.
	CSV CSVHeader
	// Events, if set, has the value of each record, which then has no bytes.
	Events []Event
	// Watermark, if set, is one that the source vouches for after the records.
	Watermark *eventtime.Time
}

// Room returns the most records that the batch takes.
func (b *Batch) Room() int { return cmp.Or(b.Limit, BatchRecords) }

// A Record is one raw message or line.
type Record struct {
	Value     []byte // nil for a tombstone; if too large, which decoders refuse, it may be cut but is longer than MaxRecordBytes
	Key       []byte // nil if there is none
	Headers   Headers
	Offset    int64
	Timestamp int64 // Unix milliseconds, or NoTimestamp
}
