package agg

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/state"
)

// Distinct counts different values exactly, by their key bytes.
type Distinct struct{ set state.Table[struct{}] }

func (a *Distinct) Add(key string)    { a.set.AtText(key) }
func (a *Distinct) Merge(o *Distinct) { a.set.Merge(&o.set, nil, func(_, _ *struct{}) {}) }
func (a *Distinct) Result() int64     { return int64(a.set.Len()) }

func (a *Distinct) Code(c *binwire.Coder) {
	for i := range c.Len(a.set.Len()) {
		var text string
		if !c.Reading() {
			key, _ := a.set.Entry(i)
			text = key.Text()
		}
		if binwire.String(c, &text); c.Reading() {
			a.Add(text)
		}
	}
}
