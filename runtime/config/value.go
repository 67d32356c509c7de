package config

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/config/suggest"
)

// A format reads one type of value. Its parser gives no reason, because the text may be a secret.
type format struct {
	noun, example string
	parse         func(text string) (value any, ok bool)
}

var formats = map[reflect.Type]format{
	reflect.TypeFor[string]():        {"text", "", func(text string) (any, bool) { return text, true }},
	reflect.TypeFor[Secret]():        {"text", "", func(text string) (any, bool) { return Secret(text), true }},
	reflect.TypeFor[[]string]():      {"a list of names", "one name, or several with commas between them", parseList},
	reflect.TypeFor[bool]():          {"true or false", "true or false", quietly(strconv.ParseBool)},
	reflect.TypeFor[int]():           {"a whole number", "a number such as 4", quietly(strconv.Atoi)},
	reflect.TypeFor[time.Duration](): {"a duration", DurationExample, quietly(ParseDuration)},
	reflect.TypeFor[Bytes]():         {"a size", "a whole number and a unit, such as 64MiB or 1GB", parseBytes},
	reflect.TypeFor[Share]():         {"a share of records", "a percentage up to 100%, or a count up to 10000", parseShare},
	reflect.TypeFor[Start]():         {"a place to start", "earliest, latest, or a time such as 2026-01-31T00:00:00Z", parseStart},
}

// DurationExample tells a user how to write a duration.
const DurationExample = "a number and a unit, such as 200ms, 10s, 5m, 1h or 7d"

// parse reads text. Mistakes quote written, which is the text before its references were expanded.
func (k *Key) parse(text, written string) (reflect.Value, *Mistake) {
	refuse := func(cause, fix string) (reflect.Value, *Mistake) {
		return reflect.Value{}, &Mistake{Cause: fmt.Sprintf("%q %s", written, cause), Fix: fix}
	}
	if k.has("off") && text == "off" {
		return reflect.ValueOf(int64(math.MaxInt64)).Convert(k.field.Type), nil
	}
	if k.choices != nil && !slices.Contains(k.choices, text) {
		return refuse("is not a known value", suggest.Hint(text, k.choices))
	}
	fix := "write " + k.format.example
	if k.has("off") {
		fix += ", or off"
	}
	parsed, ok := k.format.parse(text)
	if !ok {
		return refuse("is not "+k.format.noun, fix)
	}
	value := reflect.ValueOf(parsed)
	switch {
	case value.CanInt() && value.Int() < 0:
		return refuse("is negative", fix)
	case k.has("positive") && value.IsZero():
		return refuse("must be more than zero", fix)
	}
	return value, nil
}

func quietly[T any](parse func(string) (T, error)) func(string) (any, bool) {
	return func(text string) (any, bool) {
		value, err := parse(text)
		return value, err == nil
	}
}

// parseList drops repeats, so that a topic named twice is not read twice.
func parseList(text string) (any, bool) {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item == "" {
			return nil, false
		}
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items, true
}

var percentage = regexp.MustCompile(`^(\d+)(?:\.(\d+))?%$`)

func parseShare(text string) (any, bool) {
	if m := percentage.FindStringSubmatch(text); m != nil {
		text = m[1] + (m[2] + "00")[:2] // a record is a hundredth of a percent
	}
	count, err := strconv.Atoi(text)
	return Share(count), err == nil && count <= ShareOf
}

var withDays = regexp.MustCompile(`^([+-]?)([\d.]+)d([\d.].*)?$`)

// ParseDuration reads a Go duration, which may begin with a number of 24-hour days, as in 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	inHours := text
	if m := withDays.FindStringSubmatch(text); m != nil {
		// Go adds up repeated units, and checks the sum for overflow.
		inHours = m[1] + strings.Repeat(m[2]+"h", 24) + m[3]
	}
	d, err := time.ParseDuration(inHours)
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration", text)
	}
	return d, nil
}
