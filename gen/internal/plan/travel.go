package plan

import (
	"go/types"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/spec"
)

// Travel says what of an event goes to the owner of its key.
type Travel struct {
	Sent     []check.Path // the fields that are read there
	SendsAll bool
}

func (s *Step) planTravel() {
	switch s.Spec.Operation() {
	case spec.FixedWindows:
	case spec.Sessions, spec.Running:
		s.addExprs(s.AggregateExprs())
	case spec.IntervalJoin, spec.AsOfJoin, spec.TableJoin:
		s.SendsAll = !s.Spec.Type.IsSet()
		sides := map[*check.Side]*Travel{s.Join.Left: &s.Travel, s.Join.Right: &s.Right}
		for _, a := range s.Select {
			s.addExprs([]*check.Expr{a.Value})
			for _, read := range a.Value.SideReads {
				sides[read.Side].add(read.Path)
			}
		}
	default:
		s.SendsAll = true
	}
}

func (t *Travel) addExprs(exprs []*check.Expr) {
	for _, e := range exprs {
		t.SendsAll = t.SendsAll || e.Uses(check.Event{})
		for _, path := range e.Reads {
			t.add(path)
		}
	}
}

// add notes a field that is read, or the whole event if the path is empty.
func (t *Travel) add(path check.Path) {
	// A pointer on the way may be nil, so what it leads to travels whole.
	if i := slices.IndexFunc(path, func(v *types.Var) bool { _, is := check.Deref(v.Type()); return is }); i >= 0 {
		path = path[:i+1]
	}
	i, found := slices.BinarySearchFunc(t.Sent, path, func(a, b check.Path) int { return strings.Compare(a.String(), b.String()) })
	if len(path) == 0 {
		t.SendsAll = true
	} else if !found {
		t.Sent = slices.Insert(t.Sent, i, path)
	}
}
