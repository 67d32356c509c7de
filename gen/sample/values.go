package sample

import (
	"encoding/json"
	"fmt"
	"go/constant"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/streamgen/streamgen/gen/internal/shape"
)

// vocabulary gives values for fields with one of some words in their names. The first match wins.
var vocabulary = []struct{ words, values string }{
	{"category department", "books games garden toys"},
	{"country", "BR DE JP US"},
	{"city", "Berlin Lagos Lima Osaka"},
	{"region zone", "north south east west"},
	{"currency", "EUR JPY USD"},
	{"status state result", "ok pending failed"},
	{"level severity", "info warn error"},
	{"method", "GET POST PUT"},
	{"url uri link referrer", "https://example.com/ https://example.org/cart https://example.net/help"},
	{"page path", "/ /cart /help /search"},
	{"domain", "example.com example.org example.net"},
	{"email", "a@example.com b@example.com c@example.org"},
	{"ip addr", "192.0.2.1 192.0.2.2 198.51.100.7"},
	{"side", "buy sell"},
	{"action event", "view click purchase"},
	{"platform os", "android ios web"},
}

var moneyWords = []string{"amount", "price", "total", "cost", "revenue", "fee", "balance", "cents"}

const valuesPerField = 4

// wordsOf splits the name of the field, which its column has in snake case.
func wordsOf(f *shape.Field) []string { return strings.Split(f.Column, "_") }

func hasWord(f *shape.Field, words ...string) bool {
	return slices.ContainsFunc(wordsOf(f), func(word string) bool { return slices.Contains(words, word) })
}

func pick[T any](r *Records, from []T) T { return from[r.random.IntN(len(from))] }

// known returns, for about half of the records, a constant that the job compares the field with,
// so that its filters pass some. Otherwise it returns a constant of the field's own type, if there is one.
func (r *Records) known(f *shape.Field, kinds ...constant.Kind) (value constant.Value, ok bool) {
	unfit := func(v constant.Value) bool { return !slices.Contains(kinds, v.Kind()) }
	values := slices.DeleteFunc(slices.Clone(r.mentioned[f.Var().Name()]), unfit)
	if len(values) == 0 || r.random.IntN(2) == 0 {
		values = slices.DeleteFunc(constantsOf(f.Type.Leaf().Go), unfit)
	}
	if len(values) == 0 {
		return nil, false
	}
	return pick(r, values), true
}

func (r *Records) text(f *shape.Field) string {
	if value, ok := r.known(f, constant.String); ok {
		return constant.StringVal(value)
	}
	words := wordsOf(f)
	if words[len(words)-1] == "id" && len(words) > 1 {
		words = words[:len(words)-1]
	}
	if r.identifiesRecord(f) {
		return fmt.Sprintf("%s-%d", strings.Join(words, "-"), r.count)
	}
	for _, v := range vocabulary {
		if hasWord(f, strings.Fields(v.words)...) {
			return pick(r, strings.Fields(v.values))
		}
	}
	return fmt.Sprintf("%s-%d", strings.Join(words, "-"), 1+r.random.IntN(valuesPerField))
}

// identifiesRecord reports whether the field is like the ID or OrderID of an Order.
func (r *Records) identifiesRecord(f *shape.Field) bool {
	named, ok := r.source.Type.Go.(*types.Named)
	name := f.Var().Name()
	return strings.EqualFold(name, "ID") || ok && strings.EqualFold(name, named.Obj().Name()+"ID")
}

func (r *Records) number(f *shape.Field, t *shape.Type) json.Number {
	digits := 0
	if f.Tag.Decimal >= 0 {
		digits = min(f.Tag.Decimal, 2)
	} else if t.Kind != shape.Int && t.Kind != shape.Uint {
		digits = 2
	}
	value, isKnown := r.known(f, constant.Int, constant.Float)
	var n float64
	switch {
	case isKnown:
		n, _ = constant.Float64Val(value)
		if f.Tag.Decimal > 0 {
			n /= math.Pow10(f.Tag.Decimal) // expressions see the scaled field
		}
		if len(constantsOf(t.Go)) == 0 {
			n += pick(r, []float64{-1, 0, 1}) // on each side of a threshold
		}
	case r.identifiesRecord(f):
		n = float64(r.count)
	case hasWord(f, moneyWords...):
		n = 1 + 40*r.random.ExpFloat64()
	case hasWord(f, "status"):
		n = pick(r, []float64{200, 200, 200, 404, 500})
	case digits == 0 && !hasWord(f, "bytes", "size", "latency", "duration", "ms"):
		n = float64(1 + r.random.IntN(valuesPerField)) // few, because it may be a key
	default:
		n = 100 * r.random.Float64()
	}
	low, high := limits(f, t)
	return json.Number(strconv.FormatFloat(min(max(n, low), high), 'f', digits, 64))
}

// limits is a range that the field can hold, and that a float64 holds exactly.
func limits(f *shape.Field, t *shape.Type) (low, high float64) {
	high = 1 << 53
	if t.Kind == shape.Int || t.Kind == shape.Uint {
		bits := 8 * types.SizesFor("gc", "amd64").Sizeof(t.Go)
		high = min(high, math.Exp2(float64(bits-1))-1, math.Floor(math.MaxInt64/math.Pow10(max(f.Tag.Decimal, 0))))
	}
	if t.Kind == shape.Uint {
		return 0, high
	}
	return -high, high
}
