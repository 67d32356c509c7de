package records

import "github.com/streamgen/streamgen/runtime/connector"

// parseRecord reads the record that b starts with, leaving its offset and timestamp as deltas.
// It returns the record's size, or 0 if it is malformed.
func parseRecord(b []byte, rec *connector.Record) int {
	length, at := varint(b, 0)
	if at > len(b) || uint64(length) > uint64(len(b)-at) {
		return 0
	}
	b = b[:at+int(length)]
	rec.Timestamp, at = varint(b, at+1) // after the unused attributes
	rec.Offset, at = varint(b, at)
	if length, at = varint(b, at); length < 0 {
		rec.Key = nil
	} else if length < int64(len(b)-at) {
		rec.Key, at = b[at:at+int(length):at+int(length)], at+int(length)
	} else {
		return 0
	}
	if length, at = varint(b, at); max(length, 0) >= int64(len(b)-at) {
		return 0
	}
	if length < 0 {
		rec.Value = nil
	} else {
		rec.Value, at = b[at:at+int(length):at+int(length)], at+int(length)
	}
	rec.Headers = b[at:len(b):len(b)]
	return len(b)
}

// varint is binary.Varint in a form that the compiler inlines. If the number is cut off, it ends past b.
func varint(b []byte, at int) (int64, int) {
	var zigzag uint64
	for shift := uint(0); uint(at) < uint(len(b)); shift += 7 {
		digit := b[at]
		at++
		zigzag |= uint64(digit&0x7f) << (shift & 63)
		if digit < 0x80 {
			return int64(zigzag>>1) ^ -int64(zigzag&1), at
		}
	}
	return 0, len(b) + 1
}
