package database

import (
	"errors"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
)

// A Field is one of the job's columns, with the limits of the table's column that holds it.
type Field struct {
	connector.Column
	IsKey    bool
	SQLType  string
	NotNull  bool
	Numbers  Range // of an Int, Uint or Decimal
	Times    Span  // of a Time
	AnyBytes bool  // text need not be UTF-8
}

// A Range is the numbers that a column holds, in units of the job's last digit.
type Range struct {
	Min int64
	Max uint64
}

// Signed is the range of an integer type of that size.
func Signed(bits int) Range { return Range{-1 << (bits - 1), 1<<(bits-1) - 1} }

// Unsigned is the range of an integer type of that size.
func Unsigned(bits int) Range { return Range{0, math.MaxUint64 >> (64 - min(bits, 64))} }

// Digits is the range of numbers with that many digits, or with more than 19 all that a job has.
func Digits(n int) Range {
	if n > 19 {
		return Range{math.MinInt64, math.MaxUint64}
	}
	limit := uint64(math.Pow10(max(n, 0))) - 1
	if limit > math.MaxInt64 {
		return Range{math.MinInt64, limit}
	}
	return Range{-int64(limit), limit}
}

// A Span is the times that a column holds: the multiples of Step in the years from First to Last.
type Span struct {
	Step        time.Duration
	First, Last int
}

// Day is the Step of a date.
const Day = 24 * time.Hour

// Step is that of times with so many digits after the point.
func Step(digits int) time.Duration { return time.Duration(math.Pow10(9 - digits)) }

// Time reads v. Outside the key, it drops the nanoseconds that a column does not hold.
func (f *Field) Time(v rowwire.Value) time.Time {
	if f.IsKey {
		return v.Time()
	}
	return v.Time().Truncate(min(f.Times.Step, time.Microsecond))
}

// Misfit says why v cannot be stored as it is. Servers would round or wrap some such values, or not name the column.
func (f *Field) Misfit(v rowwire.Value) error {
	switch {
	case v.Null && f.NotNull:
		return errors.New("the value is nil, and the column is NOT NULL")
	case v.Null:
		return nil
	}
	fits := true
	switch f.Type {
	case connector.Int, connector.Decimal:
		n := v.Int()
		fits = n >= f.Numbers.Min && (n < 0 || uint64(n) <= f.Numbers.Max)
	case connector.Uint:
		fits = v.Uint() <= f.Numbers.Max
	case connector.Time:
		t := f.Time(v)
		fits = t.Year() >= f.Times.First && t.Year() <= f.Times.Last && t.Truncate(f.Times.Step).Equal(t)
	case connector.Text, connector.JSON:
		if !f.AnyBytes && !utf8.Valid(v.Bytes) {
			return errors.New("the text is not valid UTF-8")
		}
	}
	if !fits {
		return fmt.Errorf("%s cannot hold %s exactly", f.SQLType, rowwire.AppendPlain(nil, v, &f.Column))
	}
	return nil
}
