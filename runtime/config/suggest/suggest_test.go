package suggest

import (
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	for _, c := range []struct{ name, known, want string }{
		{"form", "where from type", `did you mean "from"?`},
		{"amount", "Amounts Amount", `did you mean "Amount"?`},
		{"topics", "brokers topic", `did you mean "topic"?`},
		{"x", "b a b", "choose from a, b"},
		{"avro", "json", "the only choice is json"},
		{"zzz", "a b c d e f g h i j k l m n", "choose from a, b, c, d, e, f, g, h, i, j, k, l, ..."},
		{"x", "", ""},
	} {
		if got := Hint(c.name, strings.Fields(c.known)); got != c.want {
			t.Errorf("Hint(%q, %q) = %q, want %q", c.name, c.known, got, c.want)
		}
	}
}
