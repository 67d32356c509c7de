// Package status describes a running job as plain data. It is what /status serves, and all that the page,
// the metrics and the alerts know.
//
// The engine fills in the facts, and package monitor what follows from watching them change.
// Counts are since the process started, also as the shards of a cluster come and go.
// Durations are in seconds. A time that is unknown or infinite is left out.
package status

import "time"

// Seconds is a duration.
type Seconds float64

// Of converts a duration.
func Of(d time.Duration) Seconds { return Seconds(d.Seconds()) }

// Duration converts it back.
func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

// A Report is the state of a job at one moment.
type Report struct {
	Job     string    `json:"job"`
	Phase   Phase     `json:"phase"`
	Started time.Time `json:"started"`
	At      time.Time `json:"at"`
	// Observed is when the workers were last paused to be looked at. It falls behind At while one of them is stuck.
	Observed time.Time `json:"observed,omitzero"`
	Bounded  bool      `json:"bounded"`
	Batch    bool      `json:"batch"`

	Sources     []Source    `json:"sources"`
	Steps       []Step      `json:"steps"` // upstream first
	Sinks       []Sink      `json:"sinks"`
	Workers     []Worker    `json:"workers"`
	Checkpoints Checkpoints `json:"checkpoints"`
	// MemoryBytes is state.memory, and SpilledBytes the disk that the state beyond it takes.
	MemoryBytes  int64 `json:"memoryBytes"`
	SpilledBytes int64 `json:"spilledBytes"`
	// Cluster is nil unless the job runs with --cluster. If it does, all else is about this instance's shards.
	Cluster *Cluster `json:"cluster,omitempty"`

	// From the monitor.
	Summary  string    `json:"summary"`  // why the next window has not fired, or what the job waits for, in one sentence
	Findings []Finding `json:"findings"` // the gravest first
	Alerts   []Alert   `json:"alerts"`   // every kind that is on, firing or not
	History  []Point   `json:"history"`  // the last minutes, oldest first
	// Redacted is set if the samples are left out for want of the token.
	Redacted bool `json:"redacted,omitempty"`
}

// A Phase is a part of a run.
type Phase string

// The phases.
const (
	Starting Phase = "starting"
	Running  Phase = "running"
	Stopping Phase = "stopping"
)

// A Node is what sources, steps and sinks have in common as parts of the job's graph.
// A sink may have the name of a source or step, so Inputs name only those.
type Node struct {
	Name   string   `json:"name"`
	Kind   string   `json:"kind"` // the connector or the operation: kafka, tumbling 1m, left join
	Inputs []string `json:"inputs"`
	// Rows counts a source's valid events, the rows that a step has made, or those that a sink was given.
	Rows int64 `json:"rows"`
	// Busy is the time spent on it: by all workers, or for a sink by its writer (in a cluster, the average one).
	Busy Seconds `json:"busy"`
	// Blocked is the time for which the average worker had work for it that had to wait for something downstream.
	Blocked Seconds `json:"blocked"`

	// From the monitor, over the last seconds.
	Rate     float64  `json:"rate"` // rows a second
	Load     float64  `json:"load"` // the share of the time that it was busy, from 0 to 1
	Pressure Pressure `json:"pressure"`
}

// Pressure grades the share of the time that a node was blocked: up to 10%, up to 50%, or more.
type Pressure string

// The grades.
const (
	OK   Pressure = "OK"
	Low  Pressure = "LOW"
	High Pressure = "HIGH"
)

// A Source is the state of one source.
type Source struct {
	Node
	Table       bool        `json:"table"`
	Loading     bool        `json:"loading"` // it is a table that has yet to be read to its end
	Proctime    bool        `json:"proctime"`
	Bound       Seconds     `json:"bound"`       // negative if only Go code moves the watermark
	IdleTimeout Seconds     `json:"idleTimeout"` // negative if it is off
	Quiet       string      `json:"quiet"`
	Watermark   time.Time   `json:"watermark,omitzero"`
	Bytes       int64       `json:"bytes"`
	Invalid     int64       `json:"invalid"`
	Blank       int64       `json:"blank"`
	Partitions  []Partition `json:"partitions"`
	Topics      []Topic     `json:"topics"`
	// Skew is event time minus the record's timestamp: the median of the latest samples, those too far ahead to be valid included.
	// It is nil if records have no timestamps, or none has come lately.
	Skew           *Seconds `json:"skew"`
	InvalidSamples []Sample `json:"invalidSamples"`
	// Elsewhere is set in a cluster, if another shard's watermark is below those of all of Partitions.
	Elsewhere *Elsewhere `json:"elsewhere,omitempty"`
}

// A Topic is what the broker says of one.
type Topic struct {
	Name      string  `json:"name"`
	Replicas  int     `json:"replicas"`  // the fewest of any partition
	Retention Seconds `json:"retention"` // 0 if it is unlimited or unknown
}

// A Partition is the state of one partition or file.
type Partition struct {
	Name      string         `json:"name"`
	Topic     string         `json:"topic"`
	Number    int            `json:"number"`
	State     PartitionState `json:"state"`
	Offset    int64          `json:"offset"` // of the next record
	Watermark time.Time      `json:"watermark,omitzero"`
	// Lag is the records that are still to be read, or -1 if that is unknown.
	Lag int64 `json:"lag"`
	// Behind is, while there is lag, the age of the record last read by its timestamp, or the time since there was no lag if that is less.
	Behind Seconds `json:"behind"`
	// Done and Size measure a partition that ends, in bytes or records. Size is 0 if it does not, or is unknown.
	Done int64 `json:"done"`
	Size int64 `json:"size"`
	// SilentSince is when it last had a record, or was opened. IdleAt is when it will be idle if it stays silent.
	SilentSince time.Time `json:"silentSince,omitzero"`
	IdleAt      time.Time `json:"idleAt,omitzero"`
	Trouble     string    `json:"trouble,omitempty"` // why it is Unreachable
}

// A PartitionState says what a partition is doing.
type PartitionState string

// The states.
const (
	Reading     PartitionState = "reading"
	CaughtUp    PartitionState = "caught up" // it has nothing to read, and holds the watermark until it is idle
	Idle        PartitionState = "idle"
	Paused      PartitionState = "paused" // by alignment, or for being far ahead of the others
	Unreachable PartitionState = "unreachable"
	Uncommitted PartitionState = "open transaction" // its next records are behind one
	Finished    PartitionState = "finished"
)

// A Step is the state of a stream that holds state.
type Step struct {
	Node
	Windowed  bool      `json:"windowed"`
	Previewed bool      `json:"previewed"` // databases see its windows once all input is idle
	Watermark time.Time `json:"watermark,omitzero"`
	// Delay is how far its watermark lags that of its sources, because of outer joins.
	Delay Seconds `json:"delay"`
	// Next is the watermark at which it next makes a row: the end of its first open window, or the like.
	// It is left out if the step holds nothing that waits for the watermark.
	Next       time.Time `json:"next,omitzero"`
	StateBytes int64     `json:"stateBytes"` // an estimate of its memory
	Entries    int64     `json:"entries"`    // the keys, accumulators or events that it holds, in memory or on disk
	Late       int64     `json:"late"`
	Failed     int64     `json:"failed"`
	// Backlog is the events that wait for a lookup's calls, and Worked those that no longer do. One counts again for each 2 KiB.
	Backlog int64 `json:"backlog"`
	Worked  int64 `json:"worked"`
	// Shortfall is how much larger a bound would have taken 99.9% of the late events.
	Shortfall   Seconds  `json:"shortfall"`
	LateSamples []Sample `json:"lateSamples"`
}

// A Sink is the state of one sink.
type Sink struct {
	Node
	Database bool `json:"database"`
	// Written counts the rows that have reached it, and Writes the calls that took them there, in Busy.
	Written int64 `json:"written"`
	Writes  int64 `json:"writes"`
	// Latency is how long the rows of the last write took from being made to being written.
	Latency   Seconds   `json:"latency"`
	LastWrite time.Time `json:"lastWrite,omitzero"`
	// WaitingSince is when the oldest row that it has yet to get was made. It is left out if none waits.
	WaitingSince time.Time `json:"waitingSince,omitzero"`
	Trouble      string    `json:"trouble,omitempty"` // the failure that it is retrying
	Samples      []Sample  `json:"samples"`
}

// A Sample is a recent record or row. Lists of them have the newest first.
type Sample struct {
	At     time.Time `json:"at"`
	Where  string    `json:"where,omitempty"`  // its partition and offset
	Reason string    `json:"reason,omitempty"` // why it is invalid or late. It may quote the record
	Text   string    `json:"text"`             // the user's data, cut to a kilobyte
}

// A Worker is the state of one worker.
type Worker struct {
	Busy    Seconds `json:"busy"`
	Blocked Seconds `json:"blocked"`
	// StuckIn names the source, stream or sink that it has been in, without returning, since StuckSince.
	StuckIn    string    `json:"stuckIn,omitempty"`
	StuckSince time.Time `json:"stuckSince,omitzero"`
}

// Checkpoints is the state of checkpointing.
type Checkpoints struct {
	Enabled   bool  `json:"enabled"`
	Completed int64 `json:"completed"`
	// Failures counts every time that one has timed out, and Failing those since the last that was complete.
	Failures     int64     `json:"failures"`
	Failing      int       `json:"failing"`
	Tolerable    int       `json:"tolerable"`
	Timeout      Seconds   `json:"timeout"`
	PendingSince time.Time `json:"pendingSince,omitzero"` // of the one under way
	// Recent has the newest first.
	Recent []Checkpoint `json:"recent"`
}

// A Checkpoint is one that is complete.
type Checkpoint struct {
	Number   uint64    `json:"number"`
	Finished time.Time `json:"finished"`
	Pause    Seconds   `json:"pause"`    // of the workers
	Duration Seconds   `json:"duration"` // until it was stored
	Bytes    int64     `json:"bytes"`
	Timeouts int       `json:"timeouts"`
}

// A Finding is one thing that an operator should know, in words. It never quotes a record.
type Finding struct {
	Level   Level  `json:"level"`
	Code    string `json:"code"`    // the heading in the runbook
	Subject string `json:"subject"` // a source, stream or sink, or none
	Text    string `json:"text"`
	Advice  string `json:"advice"`
}

// A Level says how grave a finding is.
type Level string

// The levels.
const (
	Problem Level = "problem"
	Warning Level = "warning"
	Note    Level = "note"
)

// An Alert is one of lag, checkpoint_failures, sink_stale, skew and late.
type Alert struct {
	Name   string    `json:"name"`
	Firing bool      `json:"firing"`
	Since  time.Time `json:"since,omitzero"`
	Text   string    `json:"text,omitempty"`
}

// A Point is the whole job over one second.
type Point struct {
	At      time.Time `json:"at"`
	Events  float64   `json:"events"` // a second, as are the next three
	Rows    float64   `json:"rows"`   // written
	Late    float64   `json:"late"`
	Invalid float64   `json:"invalid"`
	Lag     int64     `json:"lag"` // in records
	// WatermarkAge is the clock minus the lowest watermark, or nil if there is none.
	WatermarkAge *Seconds `json:"watermarkAge"`
	StateBytes   int64    `json:"stateBytes"`
	Load         float64  `json:"load"` // of the workers, from 0 to 1
}
