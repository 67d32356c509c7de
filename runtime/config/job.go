// Package config holds the settings of a job that are read at run time.
// Its structs are their one schema: the generator checks job.yaml against them, and the job checks --set.
//
// A field's config tag is its key, followed by any of these options:
//
//	required   it must have a value
//	positive   zero is refused, as a negative value always is
//	off        the word off stands for the greatest value
//	short      a value written in place of its group is this key's
//	connector  exactly one such field of its struct is set
//
// The default tag is the text used when the key is left out, and oneof lists the words allowed.
// A pointer to a struct stays nil unless something in it is set. A new type of value needs a line in formats.
package config

import (
	"cmp"
	"time"
)

// Job is every run-time setting of a job.
type Job struct {
	Parallelism int                `config:"parallelism"` // 0 means one worker for each CPU
	State       State              `config:"state"`
	Checkpoint  Checkpoint         `config:"checkpoint"`
	Cluster     Cluster            `config:"cluster"`
	HTTP        string             `config:"http"`
	HTTPToken   Secret             `config:"http_token" default:"${STREAMGEN_HTTP_TOKEN:-}"`
	Alerts      Alerts             `config:"alerts"`
	Sources     map[string]*Source `config:"sources"`
	Sinks       map[string]*Sink   `config:"sinks"`
}

// State says where a job keeps what outlives a run.
type State struct {
	Dir string `config:"dir"`
	// Memory is how much of it stays in memory. 0 means half of what the machine or container has.
	Memory Bytes `config:"memory,positive"`
}

// Checkpoint says when state is saved.
type Checkpoint struct {
	Interval          time.Duration `config:"interval,positive" default:"10s"`
	MinPause          time.Duration `config:"min_pause" default:"50ms"` // or urlMinPause
	Timeout           time.Duration `config:"timeout,positive" default:"1m"`
	TolerableFailures int           `config:"tolerable_failures" default:"5"`
	URL               Secret        `config:"url"` // a folder or s3://
}

// urlMinPause is the default of min_pause where each checkpoint is an upload.
const urlMinPause = time.Second

// Cluster is for a run with --cluster.
type Cluster struct {
	Shards int `config:"shards,positive"` // 0 goes by the partitions
}

// Alerts says from when each alert fires. Off is the greatest value.
type Alerts struct {
	Webhook            Secret        `config:"webhook"`
	Lag                time.Duration `config:"lag,positive,off" default:"5m"`
	CheckpointFailures int           `config:"checkpoint_failures,positive,off" default:"3"`
	SinkStale          time.Duration `config:"sink_stale,positive,off" default:"5m"`
	Skew               time.Duration `config:"skew,positive,off" default:"10m"`
	Late               Share         `config:"late,positive,off" default:"1%"`
}

// Source configures one source. Exactly one connector is set.
type Source struct {
	Kafka      *KafkaSource `config:"kafka,connector"`
	File       *File        `config:"file,connector"`
	Go         *struct{}    `config:"go,connector"`
	CSV        CSV          `config:"csv"`
	Debezium   Debezium     `config:"debezium"`
	Watermark  Watermark    `config:"watermark"`
	MaxInvalid Share        `config:"max_invalid" default:"1%"`
}

// A Share is a number of records out of ShareOf, written as a count or as a percentage.
type Share int

// ShareOf is the number of recent records that a Share is taken of.
const ShareOf = 10_000

// Watermark says how a source's event times become its watermark.
type Watermark struct {
	Bound       time.Duration `config:"bound,required,off"` // under off, events do not move it
	Emit        string        `config:"emit" default:"on-periodic" oneof:"on-periodic,on-event"`
	Interval    time.Duration `config:"interval,positive" default:"200ms"`
	MaxFuture   time.Duration `config:"max_future,off" default:"1h"` // off is the longest duration
	IdleTimeout time.Duration `config:"idle_timeout,positive,off" default:"1m"`
	Quiet       string        `config:"quiet" default:"preview" oneof:"preview,close"`
	Alignment   *Alignment    `config:"alignment"`
}

// Alignment keeps the partitions of the sources in a group close together in event time.
type Alignment struct {
	Group          string        `config:"group,required"`
	MaxDrift       time.Duration `config:"max_drift,required"`
	UpdateInterval time.Duration `config:"update_interval,positive" default:"1s"`
}

// File names the files to read. The path - is standard input.
type File struct {
	Path string `config:"path,required"`
}

// Sink configures one sink. Exactly one connector is set.
type Sink struct {
	File          *FileSink      `config:"file,connector"`
	Stdout        *struct{}      `config:"stdout,connector"`
	Kafka         *KafkaSink     `config:"kafka,connector"`
	MySQL         *Database      `config:"mysql,connector"`
	Postgres      *Database      `config:"postgres,connector"`
	ClickHouse    *Database      `config:"clickhouse,connector"`
	Redis         *Redis         `config:"redis,connector"`
	Elasticsearch *Elasticsearch `config:"elasticsearch,connector"`
	Go            *struct{}      `config:"go,connector"`
	Batch         Batch          `config:"batch"`
	OnError       string         `config:"on_error" default:"stop" oneof:"stop,skip"`
}

// Target returns the name of the topic, table, index or keys that the sink writes, if it has one.
func (s *Sink) Target() string {
	switch table := cmp.Or(s.MySQL, s.Postgres, s.ClickHouse); {
	case table != nil:
		return table.Table
	case s.Kafka != nil:
		return s.Kafka.Topic
	case s.Redis != nil:
		return s.Redis.Name
	case s.Elasticsearch != nil:
		return s.Elasticsearch.Index
	}
	return ""
}

// Batch says how many rows go to a store at a time.
type Batch struct {
	Size int `config:"size,positive" default:"1000"`
}

// Database names a table.
type Database struct {
	DSN   Secret `config:"dsn,required"`
	Table string `config:"table,required"`
}

// A Secret is text that must not be shown.
type Secret string

// String hides the secret from whatever formats it.
func (Secret) String() string { return "(hidden)" }
