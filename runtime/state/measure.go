package state

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// Sum estimates the sum of size over the indexes below n, from a few that are evenly spread.
func Sum(n, samples int, size func(index int) int) (sum int) {
	samples = min(n, samples)
	for i := range samples {
		sum += size((2*i + 1) * n / (2 * samples))
	}
	return sum * n / max(samples, 1)
}

// Footprint is Size with an estimate of what the values point to.
func (t *Table[V]) Footprint() int { return t.Size() + t.pointedTo() }

func (t *Table[V]) pointedTo() int {
	samples := min(8+t.Len()/1024, 32)
	return Sum(t.Len(), samples, func(i int) int { return pointedTo(reflect.ValueOf(t.Value(i)).Elem(), walkDepth) })
}

const walkDepth = 6

var runtimePath = strings.TrimSuffix(reflect.TypeFor[Key]().PkgPath(), "state")

// isOpaque reports whether a type of the user's stores itself. Checkpoints read all else, so no other goroutine may change that.
func isOpaque(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return p.NumMethod() > 0 && !strings.HasPrefix(t.PkgPath(), runtimePath) &&
		(p.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) || p.Implements(reflect.TypeFor[json.Marshaler]()))
}

// pointedTo estimates the memory behind a value. Within an opaque one, it goes by the lengths that that holds itself.
func pointedTo(v reflect.Value, depth int) (bytes int) {
	switch t := v.Type(); v.Kind() {
	case reflect.String:
		return v.Len()
	case reflect.Slice:
		return v.Cap()*int(t.Elem().Size()) + Sum(v.Len(), min(depth, 2), func(i int) int { return pointedTo(v.Index(i), depth-1) })
	case reflect.Map:
		each := int(t.Key().Size()+t.Elem().Size()) * 3 / 2
		if depth > 0 {
			if first := v.MapRange(); first.Next() {
				each += pointedTo(first.Key(), depth-1) + pointedTo(first.Value(), depth-1)
			}
		}
		return v.Len() * each
	case reflect.Pointer:
		if !v.IsNil() && depth > 0 {
			return int(t.Elem().Size()) + pointedTo(v.Elem(), depth-1)
		}
	case reflect.Struct:
		if isOpaque(t) {
			depth = 0
		}
		for i := range v.NumField() {
			bytes += pointedTo(v.Field(i), depth)
		}
	default:
	}
	return bytes
}

// Len returns the number of records, those that have expired but are not freed yet included.
func (l *Log) Len() int { return l.count }

// Size returns the bytes of memory that the log takes.
func (l *Log) Size() int {
	return 8*len(l.buckets) + logChunk*len(l.spares) + Sum(len(l.chunks), 64, func(i int) int { return cap(l.chunks[i].bytes) })
}

// Size returns the bytes of memory that the alarms take.
func (a *Alarms) Size() (bytes int) {
	for _, times := range a.levels {
		bytes += 8 * cap(times)
	}
	return bytes
}

// Earliest returns a time that no alarm is before. Among thousands it goes by their bounds, and so may be early.
func (a *Alarms) Earliest() eventtime.Time {
	if len(a.levels) == 0 || len(a.levels[0]) == 0 {
		return eventtime.Max
	}
	const looks = 1 << 12
	return slices.Min(a.levels[slices.IndexFunc(a.levels, func(times []eventtime.Time) bool { return len(times) <= looks })])
}

// Footprint estimates the memory of a list's items and of what they point to.
func Footprint[T any](list []T) int { return pointedTo(reflect.ValueOf(list), walkDepth) }
