package jsonwire

import "bytes"

// Members checks that data is one object, and hands visit each member's name and the part of data that is its value.
// visit may not use the Reader.
func (r *Reader) Members(data []byte, visit func(name string, value []byte)) error {
	i := r.Begin(data)
	for opens := true; r.err == nil; opens = false {
		name, field, start := r.member(i, opens)
		if i = start; field == End {
			break
		}
		if i = r.Skip(start); i > len(r.text) {
			break
		}
		visit(name, data[start:i])
	}
	return r.Finish(i)
}

// Text returns the contents of a value that Members has handed over, if it is a string.
func (r *Reader) Text(value []byte) (s string, ok bool) {
	if len(value) == 0 || value[0] != '"' {
		return "", false
	}
	if inner := value[1 : len(value)-1]; bytes.IndexByte(inner, '\\') < 0 {
		return borrow(inner), true
	}
	s, _ = r.unquote(r.BeginValue(value))
	return s, true
}
