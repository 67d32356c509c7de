package window

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// Export implements engine.Operator.
func (h *head[A]) Export(parcel engine.Parcel, owner int, c *binwire.Coder) {
	p := parcel.(*piece[A])
	binwire.Int(c, new(p.pane.End-1))
	binwire.Int(c, &p.from)
	for _, i := range p.byOwner[owner] {
		key, acc := p.table.Entry(int(i))
		binwire.String(c, new(key.Text()))
		h.Code(acc, c)
	}
	h.taken(p, owner)
}

// Import implements engine.Operator.
func (h *head[A]) Import(c *binwire.Coder) {
	p, own := h.spare(), h.port.Index()
	var last eventtime.Time
	binwire.Int(c, &last)
	binwire.Int(c, &p.from)
	for p.place = h.shape.place(last); len(c.Bytes) > 0; {
		p.byOwner[own] = append(p.byOwner[own], uint32(p.table.Len()))
		h.Code(p.table.AtText(c.Borrowed()), c)
	}
	p.readers.Store(1)
	h.port.Send(own, p, p.table.Len())
}

// taken is told when an owner has its part of a head's piece.
func (f *fixed[A]) taken(p *piece[A], owner int) {
	if p.byOwner[owner] = p.byOwner[owner][:0]; p.readers.Add(-1) == 0 {
		f.port.Recycle(p)
	}
}
