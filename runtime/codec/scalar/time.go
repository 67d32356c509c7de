package scalar

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

var errNotTime = errors.New("is not a time like 2020-04-15T20:13:40Z or 2020-04-15 20:13:40.564; for another form, give the field a layout or a unit")

// MustZone loads a zone whose name the generator has checked.
func MustZone(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil {
		panic(err)
	}
	return zone
}

// ParseTime parses s by a Go layout. Without one it takes RFC 3339, also with a space for the T
// or with no offset. Text that carries no zone is in zone.
func ParseTime(s, layout string, zone *time.Location) (time.Time, error) {
	if layout != "" {
		return parseLayout(s, layout, zone)
	}
	if t, ok := ParseISO(s, zone); ok {
		return t, nil
	}
	// Go, and so encoding/json, takes a little more than the RFC, such as an hour of one digit.
	t, err := time.ParseInLocation(time.RFC3339, s, time.UTC)
	if err != nil {
		return time.Time{}, errNotTime
	}
	return t, nil
}

func parseLayout(s, layout string, zone *time.Location) (time.Time, error) {
	t, err := time.ParseInLocation(layout, s, zone)
	if err != nil {
		return time.Time{}, fmt.Errorf("is not a time in the layout %q", layout)
	}
	// Go reads an abbreviation that zone does not use as if it were UTC, which would be hours off.
	if t.Location() != zone && !strings.Contains(layout, "-07") && !strings.Contains(layout, "Z07") {
		if name, _ := t.Zone(); name != "UTC" && name != "GMT" {
			return time.Time{}, fmt.Errorf("is in %s, which the zone %s does not use; give the field the zone that does", name, zone)
		}
	}
	return t, nil
}

// ParseISO parses RFC 3339, also with a space for the T or with no offset. It never allocates an error.
func ParseISO(s string, zone *time.Location) (time.Time, bool) {
	const clockEnd = len("2006-01-02T15:04:05")
	if len(s) < clockEnd || s[4] != '-' || s[7] != '-' || s[10] != 'T' && s[10] != ' ' && s[10] != 't' || s[13] != ':' || s[16] != ':' {
		return time.Time{}, false
	}
	century, year, month, day := pair(s[0:]), pair(s[2:]), pair(s[5:]), pair(s[8:])
	hour, minute, second := pair(s[11:]), pair(s[14:]), pair(s[17:])
	if century > 99 || year > 99 || month < 1 || month > 12 || day < 1 || hour > 23 || minute > 59 || second > 59 {
		return time.Time{}, false
	}
	year += 100 * century
	if day > 28 && day > time.Date(year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC).Day() {
		return time.Time{}, false
	}

	rest, nsec := s[clockEnd:], 0
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') && rest[1]-'0' <= 9 {
		end := skipDigits(rest, 1)
		digits := rest[1:min(end, 10)]
		for _, c := range []byte(digits) {
			nsec = 10*nsec + int(c-'0')
		}
		nsec *= int(Pow10[9-len(digits)])
		rest = rest[end:]
	}
	if rest != "" {
		if zone = parseOffset(strings.TrimPrefix(rest, " ")); zone == nil {
			return time.Time{}, false
		}
	}
	return time.Date(year, time.Month(month), day, hour, minute, second, nsec, zone), true
}

// pair returns the two digits that start s, or 100.
func pair(s string) int {
	tens, ones := s[0]-'0', s[1]-'0'
	if tens > 9 || ones > 9 {
		return 100
	}
	return int(10*tens + ones)
}

const minutesPerDay = 24 * 60

// fixedZones holds a zone for each offset met so far, because making one allocates.
var fixedZones [2 * minutesPerDay]atomic.Pointer[time.Location]

// parseOffset returns the zone of Z, +08:00, +0800 or +08, or nil.
func parseOffset(s string) *time.Location {
	minutes := 0
	switch {
	case s == "Z" || s == "z":
		return time.UTC
	case len(s) == 5, len(s) == 6 && s[3] == ':':
		minutes = pair(s[len(s)-2:])
	case len(s) != 3:
		return nil
	}
	hours := pair(s[1:])
	if hours > 23 || minutes > 59 || s[0] != '+' && s[0] != '-' {
		return nil
	}
	if minutes += 60 * hours; minutes == 0 {
		return time.UTC
	}
	if s[0] == '-' {
		minutes = -minutes
	}
	known := &fixedZones[minutesPerDay+minutes]
	if known.Load() == nil {
		known.Store(time.FixedZone("", 60*minutes))
	}
	return known.Load()
}

// AppendTime appends t in RFC 3339. A time in the machine's zone is written in UTC.
func AppendTime(b []byte, t time.Time) ([]byte, error) {
	if t.Location() == time.Local {
		t = t.UTC()
	}
	text, err := t.AppendText(b)
	if err != nil {
		return b, fmt.Errorf("%s cannot be written in RFC 3339; check the unit that it was made from", t.String())
	}
	return text, nil
}
