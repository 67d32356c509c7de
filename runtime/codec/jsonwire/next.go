package jsonwire

import (
	"encoding/binary"
	"unsafe"
)

// Next goes on from the value of prev, which ended at i, to a member that is left to the caller,
// and returns it with the position of its value. A null is an object with no members.
//
// On its way it stores plain fields in *v, of the type that the Layout's Fields describe,
// and sets the bit of each one's index in *got.
func Next[T any](r *Reader, prev *Member, i int, v *T, got *uint64) (*Member, int) {
	return r.next(prev, i, unsafe.Pointer(v), got)
}

func (r *Reader) next(prev *Member, i int, v unsafe.Pointer, got *uint64) (*Member, int) {
	if uint(i) > uint(len(r.text)) {
		return r.unpredicted(prev, i)
	}
	for c := r.cursor(i); ; {
		m, at := prev.next, c.at
		if uintptr(at)+uintptr(m.size) > uintptr(c.end) || m.differs(at) != 0 {
			return r.unpredicted(prev, r.index(at))
		}
		switch c = c.skip(m.size); {
		case m.op == opString:
			c = c.Text((*string)(unsafe.Add(v, m.offset)))
		case m.Field == End:
			return m, r.index(c.at)
		case m.op == opInt:
			c = c.Int((*int64)(unsafe.Add(v, m.offset)))
		case m.op == opFloat:
			c = c.Float((*float64)(unsafe.Add(v, m.offset)))
		case m.op == opBool:
			c = c.Bool((*bool)(unsafe.Add(v, m.offset)))
		case m.op == opSkip:
			c = c.pass()
		default:
			c = c.fail()
		}
		if c.failed() {
			return r.leave(prev, r.index(at))
		}
		*got |= m.bit
		prev = m
	}
}

func (r *Reader) index(at unsafe.Pointer) int { return int(uintptr(at) - uintptr(r.address(0))) }

// leave returns the predicted member at i, unless more white space follows it.
func (r *Reader) leave(prev *Member, i int) (*Member, int) {
	m := prev.next
	if start := i + m.size; r.peek(start) >= m.floor {
		return m, start
	}
	return r.unpredicted(prev, i)
}

func (m *Member) differs(text unsafe.Pointer) uint64 {
	b := (*[headBytes]byte)(text)
	return (binary.LittleEndian.Uint64(b[:])^m.head[0])&m.mask[0] |
		(binary.LittleEndian.Uint64(b[8:])^m.head[1])&m.mask[1] |
		(binary.LittleEndian.Uint64(b[16:])^m.head[2])&m.mask[2]
}
