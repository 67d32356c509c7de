// Package spec reads job.yaml into a typed job that remembers where each value was written.
package spec

import (
	"github.com/streamgen/streamgen/runtime/config"
)

// A Job is a parsed job.yaml. Its lists keep the file's order.
type Job struct {
	Name    Text
	Sources []*Source
	Streams []*Stream
	Sinks   []*Sink
	// Settings holds every value that is read at run time, as package config takes it.
	Settings []Setting
}

// Values returns the settings by path.
func (j *Job) Values() config.Values {
	values := config.Values{}
	for _, s := range j.Settings {
		values[s.Path] = s.Value
	}
	return values
}

// A Setting is one run-time value, with its ${VAR} references still in it.
type Setting struct{ Path, Value string }

// A Source reads records of one type.
type Source struct {
	Name      Text
	Was       Past
	Type      Text
	Connector Text // its key in the spec, such as kafka
	Format    Text // not set for the default
	Time      Text
	Table     []Text // its key, if it is a table
	Broken    bool   // a key that shapes its code had a mistake
}

// IsProctime reports whether an event's time is when it is read.
func (s *Source) IsProctime() bool { return s.Time.Value == "proctime" }

// A Stream derives rows from sources or other streams.
type Stream struct {
	Name     Text
	Was      Past
	From     []Text
	Where    Text
	Key      []Binding // a plain field is bound to its own name
	Window   *Window
	Top      *Top
	Dedup    Text
	TTL      TTL
	Reorders bool
	Flatten  Text
	Join     *Join
	Process  Text
	Order    Text
	Lookup   *Lookup
	Type     Text
	Select   []Binding
	Having   Text
	Broken   bool // one of its keys had a mistake
}

// A Binding names an expression.
type Binding struct{ Name, Expr Text }

// A Sink writes the rows of a source or stream.
type Sink struct {
	Name      Text
	Was       Past
	From      Text
	Key       []Text
	Format    Text // not set for the default
	Path      Text // of a file
	Connector Text
	Broken    bool // a key that shapes its code had a mistake
}
