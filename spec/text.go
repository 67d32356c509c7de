package spec

import (
	"unicode/utf8"

	"github.com/streamgen/streamgen/spec/diag"
)

// Text is a scalar or key of the spec. The zero Text is one that was left out, or that had a mistake.
type Text struct {
	Value string
	Path  string   // such as streams.stats.where
	Pos   diag.Pos // of the first character of Value

	layout *layout // a pointer, so that a Text can be compared
}

// A layout says where a scalar's characters were written, through any quoting, escaping and folding.
type layout struct {
	source *source
	spans  []span // one for each byte of the value
}

// A span is a range of bytes in the source.
type span struct{ start, end int }

// IsSet reports whether the spec has this value.
func (t Text) IsSet() bool { return t.Pos.Line > 0 }

// Mistake blames the whole value.
func (t Text) Mistake(cause, fix string) diag.Diagnostic {
	return t.MistakeAt(0, len(t.Value), cause, fix)
}

// MistakeAt blames the bytes of Value from start to end.
func (t Text) MistakeAt(start, end int, cause, fix string) diag.Diagnostic {
	start = min(max(start, 0), len(t.Value))
	end = min(max(end, start), len(t.Value))
	if t.layout != nil && len(t.layout.spans) == len(t.Value) && t.Value != "" {
		return t.layout.source.mistake(t.layout.locate(start, end), t.Path, cause, fix)
	}
	pos := t.Pos
	pos.Column += utf8.RuneCountInString(t.Value[:start])
	return diag.Diagnostic{Pos: pos, Width: utf8.RuneCountInString(t.Value[start:end]), Path: t.Path, Cause: cause, Fix: fix}
}

func (l *layout) locate(start, end int) span {
	switch {
	case start == len(l.spans):
		return span{l.spans[start-1].end, l.spans[start-1].end}
	case start == end:
		return span{l.spans[start].start, l.spans[start].start}
	}
	return span{l.spans[start].start, l.spans[end-1].end}
}
