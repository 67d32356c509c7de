package rowwire

import (
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
)

// AppendName appends a key of these columns as plain text joined by colons. Different keys give different names:
// null is \N, and text gets a backslash before each backslash and, unless it is the last part, each colon.
func AppendName(dst, key []byte, columns []connector.Column) []byte {
	for i := range columns {
		c, last := &columns[i], i == len(columns)-1
		var v Value
		switch v, key = Next(key, c); {
		case v.Null:
			dst = append(dst, `\N`...)
		case c.Type == connector.Text || c.Type == connector.Bytes:
			for _, char := range v.Bytes {
				if char == '\\' || char == ':' && !last {
					dst = append(dst, '\\')
				}
				dst = append(dst, char)
			}
		default:
			dst = AppendPlain(dst, v, c) // a time always has two colons
		}
		if !last {
			dst = append(dst, ':')
		}
	}
	return dst
}

// Instant reads a Time, or a number of units since 1970.
func (v Value) Instant(c *connector.Column, unit time.Duration) time.Time {
	var count int64
	switch c.Type {
	case connector.Time:
		return v.Time()
	case connector.Uint:
		count = int64(v.Uint())
	case connector.Float:
		count = int64(v.Float())
	default:
		count = v.Int()
	}
	perSecond := int64(time.Second / unit)
	return time.Unix(count/perSecond, count%perSecond*int64(unit)).UTC()
}
