// Package join holds the steps that pair the events of two inputs by key.
// Events are held as the bytes in which they travelled, with only the fields that the job reads.
package join

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/keyed"
)

// Funcs are the generated parts of a join.
type Funcs[L, R any] struct {
	// Left and Right describe the fields that Pair reads.
	Left  binwire.Func[L]
	Right binwire.Func[R]
	// Pair makes a row. In an outer join, one side may be nil.
	Pair func(left *L, right *R)
	// Keep is set if strings reach code that may hold on to them.
	Keep bool
	// Unordered is set if nothing downstream depends on the order of the rows.
	Unordered bool
}

// A Kind says which sides' events make a row even with no partner.
type Kind uint8

// The kinds.
const (
	Inner Kind = iota
	Left
	Right
	Full = Left | Right
)

// The tags of events.
const (
	leftTag   keyed.Tag = 0
	rightTag  keyed.Tag = 2
	deleteTag keyed.Tag = 3
)

// sides is what all joins share.
type sides[L, R any] struct {
	*keyed.Line
	port      *engine.Port
	funcs     Funcs[L, R]
	callsLate bool
	left      keyed.Decoder[L]
	right     keyed.Decoder[R]
}

func newSides[L, R any](port *engine.Port, funcs Funcs[L, R], timing keyed.Timing, callsLate bool) sides[L, R] {
	return sides[L, R]{
		Line: keyed.NewLine(port, "", timing), port: port, funcs: funcs, callsLate: callsLate,
		left: keyed.Decoder[L]{Keep: funcs.Keep}, right: keyed.Decoder[R]{Keep: funcs.Keep},
	}
}

// Left takes the port's current row from the join's from, and reports whether it is on time.
func (s *sides[L, R]) Left(key string, event *L) bool {
	if s.callsLate && s.IsLate() {
		return false
	}
	keyed.Put(s.Line, key, leftTag, s.funcs.Left, event)
	return true
}

// Right is Left for the join's with.
func (s *sides[L, R]) Right(key string, event *R) bool {
	if s.callsLate && s.IsLate() {
		return false
	}
	keyed.Put(s.Line, key, rightTag, s.funcs.Right, event)
	return true
}

func (s *sides[L, R]) decodeLeft(body []byte) *L  { return s.left.Decode(s.funcs.Left, body) }
func (s *sides[L, R]) decodeRight(body []byte) *R { return s.right.Decode(s.funcs.Right, body) }
