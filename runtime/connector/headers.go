package connector

import "encoding/binary"

// Headers are a record's headers as Kafka lays them out, count first, left unparsed until one is wanted.
type Headers []byte

// Get returns the value of the last header with that name, which is nil if the header has none.
// Headers that follow a malformed one are not seen.
func (h Headers) Get(name string) (value []byte, ok bool) {
	count, size := binary.Varint(h)
	if size <= 0 {
		return nil, false
	}
	for rest := h[size:]; count > 0; count-- {
		key, afterKey, keyOK := afterLength(rest)
		text, afterText, textOK := afterLength(afterKey)
		if !keyOK || !textOK {
			break
		}
		if string(key) == name {
			value, ok = text, true
		}
		rest = afterText
	}
	return value, ok
}

// afterLength cuts off a field that starts with its length, which is negative for null.
func afterLength(b []byte) (field, rest []byte, ok bool) {
	length, size := binary.Varint(b)
	if size <= 0 || length > int64(len(b)-size) {
		return nil, nil, false
	}
	if b = b[size:]; length < 0 {
		return nil, b, true
	}
	return b[:length:length], b[length:], true
}
