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

// next is where a decoder spends its time. Anything unusual in a value, errors included, is left to the caller.
func (r *Reader) next(prev *Member, i int, v unsafe.Pointer, got *uint64) (*Member, int) {
	for {
		m := prev.next
		start := i + m.size
		if uint(start) > uint(len(r.text)) || r.differs(m, i) != 0 {
			return r.unpredicted(prev, i)
		}
		switch op := m.op; {
		case op >= opString:
			if r.peek(start) != '"' {
				return r.leave(prev, i)
			}
			first, second := special(r.word(start+1)), special(r.word(start+9))
			end := start + 1 + m.width.bytes
			if m.width.bytes != 0 && r.peek(end) == '"' && first&m.width.mask[0]|second&m.width.mask[1] == 0 {
				m.width.hit()
			} else {
				if end = start + 1 + shortLen(first, second); r.peek(end) != '"' {
					if end = r.plainEnd(end); r.at(end) != '"' {
						return m, start
					}
				}
				m.width.miss(end - start - 1)
			}
			if op == opString {
				*(*string)(unsafe.Add(v, m.offset)) = r.between(start+1, end)
			}
			i = end + 1
		case op == opInt:
			var n uint64
			size, end := m.width.bytes, start+m.width.bytes
			if size > 8 && !continuesNumber[r.peek(end)] && nonDigits(r.word(start)^zeros)|nonDigits(r.word(end-8)^zeros) == 0 {
				n = gather(r.word(start)^zeros, size-8)*1e8 + gather(r.word(end-8)^zeros, 8)
				m.width.hit()
			} else {
				n, end = r.digits(start)
				m.width.miss(end - start)
			}
			if !r.isInteger(start, end) || int64(n) < 0 {
				return r.leave(prev, i)
			}
			*(*int64)(unsafe.Add(v, m.offset)), i = int64(n), end
		case op == opFloat:
			n, scale, end := r.decimal(start)
			if end == 0 || n > 1<<53 {
				return r.leave(prev, i)
			}
			*(*float64)(unsafe.Add(v, m.offset)), i = float64(int64(n))/floatPow10[scale], end
		case op == opBool:
			value, size := boolean(r.word(start))
			if size == 0 {
				return r.leave(prev, i)
			}
			*(*bool)(unsafe.Add(v, m.offset)), i = value, start+size
		case m.Field == End:
			return m, start
		default:
			return r.leave(prev, i)
		}
		*got |= m.bit
		prev = m
	}
}

// leave returns the predicted member at i, unless more white space follows it.
func (r *Reader) leave(prev *Member, i int) (*Member, int) {
	m := prev.next
	if start := i + m.size; r.peek(start) >= m.floor {
		return m, start
	}
	return r.unpredicted(prev, i)
}

func (r *Reader) differs(m *Member, i int) uint64 {
	text := (*[headBytes]byte)(r.address(i))
	return (binary.LittleEndian.Uint64(text[:])^m.head[0])&m.mask[0] |
		(binary.LittleEndian.Uint64(text[8:])^m.head[1])&m.mask[1] |
		(binary.LittleEndian.Uint64(text[16:])^m.head[2])&m.mask[2]
}
