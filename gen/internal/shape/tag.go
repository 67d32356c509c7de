package shape

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zones are checked on machines without a zone database too
)

// Tag is a field's stream tag.
type Tag struct {
	Unit         time.Duration // 0 if none
	Zone, Layout string
	Decimal      int    // digits after the point; -1 if none
	Meta         string // timestamp, key, topic, partition, offset or header
	Header       string // the header's name
	Required     bool
}

// NoTag is the Tag of a field that has none.
var NoTag = Tag{Decimal: -1}

const maxDecimal = 18

var units = map[string]time.Duration{"s": time.Second, "ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond}

func (s *Set) parseTag(v *types.Var, tags reflect.StructTag) Tag {
	tag := NoTag
	rest, ok := tags.Lookup("stream")
	if !ok && strings.Contains(" "+strings.ReplaceAll(string(tags), ",", " "), " stream:") {
		s.report(v, "the struct tag is malformed, so its stream options would be ignored", `write key:"value" pairs with spaces between them: json:"at" stream:"unit=ms"`)
	}
	var seen []string
	for rest != "" {
		option := strings.TrimLeft(rest, " ")
		if rest = ""; !strings.HasPrefix(option, "layout=") { // a layout may hold commas
			option, rest, _ = strings.Cut(option, ",")
			option = strings.TrimSpace(option)
		}
		key, value, _ := strings.Cut(option, "=")
		if slices.Contains(seen, key) {
			s.report(v, fmt.Sprintf("the stream option %s is given twice", key), "keep one")
		} else if fix := tag.set(key, value); fix != "" {
			s.report(v, fmt.Sprintf("bad stream option %q", option), fix)
		}
		seen = append(seen, key)
	}
	if tag.Meta == "timestamp" && tag.Unit == 0 && kindOf(v.Type()) == Int {
		tag.Unit = time.Millisecond
	}
	return tag
}

// set applies one option, or says how to mend it.
func (t *Tag) set(key, value string) (fix string) {
	switch key {
	case "unit":
		if t.Unit = units[value]; t.Unit == 0 {
			return "use unit=s, unit=ms, unit=us or unit=ns"
		}
	case "zone":
		if _, err := time.LoadLocation(value); err != nil || value == "" || value == "Local" {
			return "name a zone of the IANA database, such as zone=Asia/Shanghai"
		}
		t.Zone = value
	case "layout":
		return t.setLayout(value)
	case "decimal":
		n, err := strconv.Atoi(value)
		if err != nil || n < 0 || n > maxDecimal {
			return fmt.Sprintf("give the digits after the point, from 0 to %d, such as decimal=2", maxDecimal)
		}
		t.Decimal = n
	case "meta":
		if name, ok := strings.CutPrefix(value, "header:"); ok && name != "" {
			t.Meta, t.Header = "header", name
		} else if _, ok := metaTypes[value]; ok && value != "header" {
			t.Meta = value
		} else {
			return "use meta=timestamp, key, topic, partition, offset or header:NAME"
		}
	case "required":
		if value != "" {
			return "write required alone, with no value"
		}
		t.Required = true
	default:
		return "the options are unit, zone, layout, decimal, meta and required"
	}
	return ""
}

func (t *Tag) setLayout(layout string) (fix string) {
	for _, option := range []string{"unit=", "zone=", "decimal=", "meta=", "required"} {
		if strings.Contains(strings.ReplaceAll(layout, " ", ""), ","+option) {
			return "write layout last: it takes the rest of the tag"
		}
	}
	sample := time.Date(2019, 11, 23, 9, 38, 47, 0, time.UTC).Format(layout)
	if _, err := time.Parse(layout, sample); err != nil || sample == layout {
		return "write Go's reference time, 2006-01-02 15:04:05, as the data would show it"
	}
	t.Layout = layout
	return ""
}
