package check

import (
	"fmt"
	"go/types"
)

// A Process is the user's type that a stream keeps for each key.
type Process struct {
	Type   types.Type
	Timers bool // it has OnTimer
}

// process checks the user's type and its methods.
func (c *checker) process(s *Stream) {
	t := c.parse(s.Spec.Process, scope{row: noFields})
	if t == nil {
		return
	}
	own := t.userType(t.root, "name a type that has the method OnEvent")
	if own == nil || s.Out.Type == nil {
		return
	}
	s.Process = &Process{Type: own, Timers: types.NewMethodSet(types.NewPointer(own)).Lookup(nil, "OnTimer") != nil}
	context, _ := types.Instantiate(nil, c.Stream.Scope().Lookup("Context").Type(), []types.Type{s.Out.Type}, false) // unchecked, it cannot fail
	t.callback(own, "OnEvent", types.NewPointer(context), "e", types.NewPointer(s.In))
	if s.Process.Timers {
		t.callback(own, "OnTimer", types.NewPointer(context), "at", c.Imports["time"].Scope().Lookup("Time").Type())
	}
	t.storedExactly(t.root, own)
}

// callback checks a method that takes the context and one more parameter.
func (t *tree) callback(own types.Type, method string, context types.Type, name string, param types.Type) {
	signature := fmt.Sprintf("(c %s, %s %s)", t.typeName(context), name, t.typeName(param))
	found := t.userMethod(t.root, own, method, 2, 0, signature)
	if found != nil && (!types.Identical(found.Params().At(0).Type(), context) || !types.Identical(found.Params().At(1).Type(), param)) {
		t.wrongSignature(own, method, signature)
	}
}
