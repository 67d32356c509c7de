package records

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/zeebo/xxh3"
)

// A field says how to draw one value of each record. The bench's README lists the kinds.
type field struct {
	Name, Kind string
	Min, Max   int64
	Skew       float64
	Prefix     string
	UUID       bool
	Of         []string
}

func (f *field) check() error {
	switch {
	case kinds[f.Kind] == nil:
		return fmt.Errorf("unknown kind %q", f.Kind)
	case f.Min > f.Max || f.Skew < 0:
		return errors.New("min is above max, or skew is negative")
	case f.Kind == "choice" && len(f.Of) == 0:
		return errors.New("a choice needs values in of")
	}
	return nil
}

// An event is the record that is being written.
type event struct {
	random *rand.Rand
	number int64 // in its source
	millis int64
}

// firstSerial gives all serial numbers, and those that point before the first, the same length.
const firstSerial = 500_000_000

var kinds = map[string]func(line []byte, f *field, e *event) []byte{
	"time": func(line []byte, _ *field, e *event) []byte {
		return strconv.AppendInt(line, e.millis, 10)
	},
	"int": func(line []byte, f *field, e *event) []byte {
		return f.appendID(line, e.draw(f.Min, f.Max, f.Skew))
	},
	"serial": func(line []byte, f *field, e *event) []byte {
		return f.appendID(line, firstSerial+e.number-e.draw(f.Min, f.Max, f.Skew))
	},
	"cents": func(line []byte, f *field, e *event) []byte {
		return strconv.AppendFloat(line, float64(e.draw(f.Min, f.Max, f.Skew))/100, 'f', -1, 64)
	},
	"bool": func(line []byte, f *field, e *event) []byte {
		return strconv.AppendBool(line, e.draw(0, 1, f.Skew) == 1)
	},
	"choice": func(line []byte, f *field, e *event) []byte {
		return strconv.AppendQuote(line, f.Of[e.draw(0, int64(len(f.Of)-1), f.Skew)])
	},
	"text": func(line []byte, f *field, e *event) []byte {
		line = f.openText(line)
		for range e.draw(f.Min, f.Max, f.Skew) {
			line = append(line, 'a'+byte(e.random.Uint32N(26)))
		}
		return append(line, '"')
	},
}

func (e *event) appendLine(line []byte, fields []field) []byte {
	separator := byte('{')
	for i := range fields {
		f := &fields[i]
		line = append(strconv.AppendQuote(append(line, separator), f.Name), ':')
		line = kinds[f.Kind](line, f, e)
		separator = ','
	}
	return append(line, "}\n"...)
}

// draw returns a number from low to high. The greater the skew, the more it leans to low.
func (e *event) draw(low, high int64, skew float64) int64 {
	return low + int64(float64(high-low+1)*math.Pow(e.random.Float64(), 1+skew))
}

func (f *field) appendID(line []byte, n int64) []byte {
	switch {
	case f.UUID:
		id := xxh3.Hash128(binary.LittleEndian.AppendUint64(nil, uint64(n))).Bytes()
		return fmt.Appendf(f.openText(line), `%x-%x-%x-%x-%x"`, id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	case f.Prefix != "":
		return append(strconv.AppendInt(f.openText(line), n, 10), '"')
	}
	return strconv.AppendInt(line, n, 10)
}

// openText appends a string that begins with the prefix and lacks its closing quote.
func (f *field) openText(line []byte) []byte {
	line = strconv.AppendQuote(line, f.Prefix)
	return line[:len(line)-1]
}
