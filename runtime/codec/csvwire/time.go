package csvwire

import (
	"errors"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
)

var (
	errNotTime   = errors.New("is not a time like 2020-04-15 20:13:40 or 15 Apr 2020 8:13 PM; for another form, give the field a layout or a unit")
	errOtherDate = errors.New("is not a date in the order that the source's csv.dates names")
	errOrder     = doubt{errors.New("has either its day or its month first; say which, with csv: {dates: day-first} or csv: {dates: month-first} on the source")}
	errShortYear = doubt{errors.New("has a year of two digits; say where that is with a layout in the field's tag, such as stream:\"layout=1/2/06 15:04\"")}
)

// Time decodes a text time. Without a layout it takes what scalar.ParseTime does, and the spellings of spreadsheets.
func Time(r *Reader, column int, p *time.Time, layout string, zone *time.Location) {
	s := r.cell(column)
	if s != "" && s[0] == '\'' {
		s = r.unusualText(column)
	}
	var err error
	if s = strings.TrimSpace(s); layout != "" {
		*p, err = scalar.ParseTime(s, layout, zone)
	} else if t, ok := scalar.ParseISO(s, zone); ok {
		*p = t
	} else {
		*p, err = r.looseTime(s, zone)
	}
	r.badValue(column, err)
}

// looseTime rewrites s in ISO's form, and leaves the checks to that parser.
func (r *Reader) looseTime(s string, zone *time.Location) (time.Time, error) {
	text := words(narrow(s))
	year, month, day, err := r.date(&text)
	if err != nil {
		return time.Time{}, err
	}
	b := appendPair(appendPair(r.scratch.Take(len(s) + len("2006-01-02T15:04:05"))[:0], year/100), year%100)
	b = appendPair(append(appendPair(append(b, '-'), month), '-'), day)
	if b, ok := text.appendClock(append(b, 'T')); ok {
		if t, ok := scalar.ParseISO(borrow(b), zone); ok {
			return t, nil
		}
	}
	return time.Time{}, errNotTime
}

func appendPair(b []byte, n int) []byte { return append(b, byte('0'+n/10), byte('0'+n%10)) }

// A datePart is a number, or a month by its name.
type datePart struct {
	n, digits int // no digits for a name
}

func (r *Reader) date(text *words) (year, month, day int, err error) {
	text.skipWeekday()
	a, ok := text.datePart()
	if a.digits == 8 {
		return a.n / 10000, a.n / 100 % 100, a.n % 100, nil
	}
	dotted := strings.HasPrefix(string(*text), ".")
	text.skip(" ,./-")
	b, okB := text.datePart()
	text.skip(" ,./-")
	c, okC := text.datePart()
	switch {
	case !ok || !okB || !okC || b.digits > 2 || c.digits == 0 || a.digits+b.digits == 0:
		return 0, 0, 0, errNotTime
	case a.digits == 4 && c.digits <= 2:
		return a.n, b.n, c.n, nil
	case a.digits <= 2 && c.digits == 2:
		return 0, 0, 0, errShortYear
	case a.digits > 2 || c.digits != 4:
		return 0, 0, 0, errNotTime
	}
	monthFirst := a.digits == 0
	if a.digits > 0 && b.digits > 0 {
		if monthFirst, err = r.isMonthFirst(a.n, b.n, dotted); err != nil {
			return 0, 0, 0, err
		}
	}
	if monthFirst {
		return c.n, a.n, b.n, nil
	}
	return c.n, b.n, a.n, nil
}

func (r *Reader) isMonthFirst(a, b int, dotted bool) (bool, error) {
	switch {
	case r.Dates == "month-first" && a > 12, r.Dates == "day-first" && b > 12:
		return false, errOtherDate
	case r.Dates != "":
		return r.Dates == "month-first", nil
	case dotted || a > 12 || a == b: // those who write dots put the day first
		return false, nil
	case b > 12:
		return true, nil
	case r.habits&(dayFirst|monthFirst) == dayFirst, r.habits&(dayFirst|monthFirst) == monthFirst:
		return r.habits&monthFirst != 0, nil
	}
	return false, errOrder
}

// words is what is left to read of a time.
type words string

func (w *words) skip(chars string) { *w = words(strings.TrimLeft(string(*w), chars)) }

// span passes the bytes at the start that are in a class.
func (w *words) span(in func(c byte) bool) string {
	n := 0
	for n < len(*w) && in((*w)[n]) {
		n++
	}
	passed := string((*w)[:n])
	*w = (*w)[n:]
	return passed
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func (w *words) number() (n, digits int) {
	text := w.span(isDigit)
	for _, c := range []byte(text) {
		n = 10*n + int(c-'0')
	}
	return n, len(text)
}

// abbreviates reports whether word is an English name, or at least its first three letters.
func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}

func (w *words) skipWeekday() {
	rest := *w
	word := rest.span(isLetter)
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			*w = rest
			w.skip(" ,")
		}
	}
}

func (w *words) datePart() (datePart, bool) {
	if n, digits := w.number(); digits > 0 {
		return datePart{n, digits}, true
	}
	word := w.span(isLetter)
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return datePart{n: int(month)}, true
		}
	}
	return datePart{}, false
}

const spaces = " \u00a0\u202f"

// appendClock rewrites the time of day, which is midnight if there is none, and the offset.
func (w *words) appendClock(b []byte) (_ []byte, ok bool) {
	if w.skip(spaces + ",T"); *w == "" {
		return append(b, "00:00:00"...), true
	}
	hour, digits := w.number()
	rest := w.span(func(c byte) bool { return isDigit(c) || c == ':' || c == '.' || c == ',' })
	w.skip(spaces)
	word := w.span(isLetter)
	if pm := strings.EqualFold(word, "pm"); pm || strings.EqualFold(word, "am") {
		if hour < 1 || hour > 12 {
			return b, false
		}
		if hour %= 12; pm {
			hour += 12
		}
		w.skip(spaces)
		word = w.span(isLetter)
	}
	if b = append(appendPair(b, hour%100), rest...); len(rest) == len(":04") {
		b = append(b, ":00"...)
	}
	if word != "" && *w == "" {
		b = append(b, 'Z')
	}
	return append(b, *w...), (digits == 1 || digits == 2) && (word == "" || word == "Z" || word == "UTC" || word == "GMT")
}
