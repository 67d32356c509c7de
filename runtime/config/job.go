// Package config holds the settings of a job that are read at run time.
// Its structs are their one schema: the generator checks job.yaml against them, and the job checks --set.
//
// A field's config tag is its key, followed by any of these options:
//
//	required   it must have a value
//	positive   zero is refused, as a negative value always is
//	off        the word off stands for the greatest value
//	connector  exactly one such field of its struct is set
//
// The default tag is the text used when the key is left out, and oneof lists the words allowed.
// A pointer to a struct stays nil unless something in it is set. A new type of value needs a line in formats.
package config

import "time"

// Job is every run-time setting of a job.
type Job struct {
	Parallelism int                `config:"parallelism"` // 0 means one worker for each CPU
	State       State              `config:"state"`
	Sources     map[string]*Source `config:"sources"`
	Sinks       map[string]*Sink   `config:"sinks"`
}

// State says where a job keeps what outlives a run.
type State struct {
	Dir string `config:"dir"`
}

// Source configures one source. Exactly one connector is set.
type Source struct {
	Kafka      *KafkaSource `config:"kafka,connector"`
	File       *File        `config:"file,connector"`
	Watermark  Watermark    `config:"watermark"`
	MaxInvalid Share        `config:"max_invalid" default:"1%"`
}

// A Share is a number of records out of ShareOf, written as a count or as a percentage.
type Share int

// ShareOf is the number of recent records that a Share is taken of.
const ShareOf = 10_000

// Watermark says how a source's event times become its watermark.
type Watermark struct {
	Bound     time.Duration `config:"bound,required"`
	Emit      string        `config:"emit" default:"on-periodic" oneof:"on-periodic,on-event"`
	Interval  time.Duration `config:"interval,positive" default:"200ms"`
	MaxFuture time.Duration `config:"max_future,off" default:"1h"` // off is the longest duration
}

// KafkaSource names the topics to read.
type KafkaSource struct {
	Brokers []string `config:"brokers,required"`
	Topics  []string `config:"topic,required"`
}

// File names the files to read, or the one to write. The path - is a standard stream.
type File struct {
	Path string `config:"path,required"`
}

// Sink configures one sink. Exactly one connector is set.
type Sink struct {
	File   *File     `config:"file,connector"`
	Stdout *struct{} `config:"stdout,connector"`
}
