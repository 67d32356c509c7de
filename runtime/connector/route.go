package connector

import (
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
)

// A Router is an Appender that chooses a file for each row, so it takes them one by one.
type Router interface {
	Appender
	// Fields returns those whose values make up a route, in order.
	Fields() []config.PathField
	// Route takes one row's line, from one goroutine at a time.
	Route(route, line []byte) error
}

// A Holder is an Appender that holds lines or whole files back. Only Committed may run beside Append.
type Holder interface {
	// Tick tells it the time. It reports whether something waits for a checkpoint.
	Tick(now time.Time) (changed bool, err error)
	// Prepare comes before each checkpoint's Position and Sync. Once the input has ended, no lines follow.
	Prepare(ended bool) error
	// Committed says that the checkpoint last prepared for is stored.
	Committed() error
}

// A Value is that of a field in a path. The zero Value stands for nil.
type Value struct {
	form   byte
	text   string
	number uint64
	time   time.Time
}

// TextValue is a string's Value.
func TextValue[T ~string](text T) Value { return Value{form: 's', text: string(text)} }

// BoolValue is a bool's Value.
func BoolValue[T ~bool](b T) Value { return TextValue(strconv.FormatBool(bool(b))) }

// TimeValue is a time's Value.
func TimeValue(t time.Time) Value {
	if t.Location() == time.Local { // the machine's zone must change nothing
		t = t.UTC()
	}
	return Value{form: 't', time: t}
}

// IntegerValue is an integer's Value. One with a unit is a time to a layout.
func IntegerValue[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](n T, unit time.Duration) Value {
	v := Value{form: 'u', number: uint64(n)}
	if n < 0 {
		v.form = 'i'
	}
	if unit > 0 {
		perSecond := int64(time.Second / unit)
		v.time = time.Unix(int64(n)/perSecond, int64(n)%perSecond*int64(unit)).UTC()
	}
	return v
}

const noValue = math.MaxUint32

// AppendRoute adds a field's value to a route.
func AppendRoute(route []byte, v Value, layout string) []byte {
	start := len(route)
	switch route = binary.LittleEndian.AppendUint32(route, noValue); {
	case v.form == 0:
		return route
	case layout != "":
		route = v.time.AppendFormat(route, layout)
	case v.form == 'i':
		route = strconv.AppendInt(route, int64(v.number), 10)
	case v.form == 'u':
		route = strconv.AppendUint(route, v.number, 10)
	default:
		route = append(route, v.text...)
	}
	binary.LittleEndian.PutUint32(route[start:], uint32(len(route)-start-4))
	return route
}

// CutRoute returns the text of a route's first value, unless that is nil, and the rest.
func CutRoute(route []byte) (text []byte, ok bool, rest []byte) {
	size, rest := binary.LittleEndian.Uint32(route), route[4:]
	if size == noValue {
		return nil, false, rest
	}
	return rest[:size], true, rest[size:]
}
