// Package spec reads job.yaml into a typed job that remembers where each value was written.
package spec

import (
	"time"

	"github.com/streamgen/streamgen/spec/diag"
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

// A Setting is one run-time value, with its ${VAR} references still in it.
type Setting struct{ Path, Value string }

// A Source reads records of one type.
type Source struct {
	Name      Text
	Type      Text
	Connector Text // its key in the spec, such as kafka
	Time      Text
}

// A Stream derives rows from sources or other streams.
type Stream struct {
	Name   Text
	From   []Text
	Where  Text
	Key    []Binding // a plain field is bound to its own name
	Window *Window
	Type   Text
	Select []Binding
	Having Text
}

// A Binding names an expression.
type Binding struct{ Name, Expr Text }

// A Window groups events by time.
type Window struct {
	At   Text // the window key
	Size time.Duration
}

// A Sink writes the rows of a source or stream.
type Sink struct {
	Name      Text
	From      Text
	Connector Text
}

// Text is a scalar or key of the spec. The zero Text is one that was left out.
type Text struct {
	Value string
	Path  string // such as streams.stats.where
	Pos   diag.Pos
}

// IsSet reports whether the spec has this value.
func (t Text) IsSet() bool { return t.Pos.Line > 0 }

// Mistake blames the whole value.
func (t Text) Mistake(cause, fix string) diag.Diagnostic {
	return t.MistakeAt(0, len(t.Value), cause, fix)
}

// MistakeAt blames the bytes of Value from start to end.
func (t Text) MistakeAt(start, end int, cause, fix string) diag.Diagnostic {
	pos := t.Pos
	pos.Column += start
	return diag.Diagnostic{Pos: pos, Width: end - start, Path: t.Path, Cause: cause, Fix: fix}
}
