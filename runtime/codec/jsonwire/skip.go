package jsonwire

import (
	"strings"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
)

// Skip checks the syntax of a value, and passes it.
func (r *Reader) Skip(i int) int {
	if i < len(r.text) {
		if c := r.cursor(i).pass(); !c.failed() {
			return r.index(c.at)
		}
	}
	return r.skip(i, 0)
}

func (r *Reader) skip(i, depth int) int {
	switch r.at(i) {
	case '"':
		if end := r.plainEnd(i + 1); r.at(end) == '"' {
			return end + 1
		}
		end, _ := r.scanString(i)
		return end
	case '{', '[':
		if depth == maxDepth {
			return r.fail(errTooDeep)
		}
		return r.skipInside(i, depth+1)
	case 't':
		return r.literal(i, "true")
	case 'f':
		return r.literal(i, "false")
	case 'n':
		return r.literal(i, "null")
	}
	if n := scalar.NumberLen(r.text[i:]); n > 0 {
		return i + n
	}
	return r.unexpected(i, "a value")
}

func (r *Reader) skipInside(i, depth int) int {
	var more bool
	if r.text[i] == '[' {
		for i, more = r.element(i, true); more; i, more = r.element(i, false) {
			i = r.skip(i, depth)
		}
		return i
	}
	for opens := true; ; opens = false {
		var field int
		if _, field, i = r.member(i, opens); field == End {
			return i
		}
		i = r.skip(i, depth)
	}
}

// member parses what comes before an object's next value. The field is End or unknown.
func (r *Reader) member(i int, opens bool) (name string, field, end int) {
	if opens {
		if r.at(i) != '{' {
			return "", End, r.nullOr(i, "an object")
		}
		i++
	}
	i = r.skipSpace(i)
	if r.at(i) == '}' {
		return "", End, i + 1
	}
	if !opens {
		if r.at(i) != ',' {
			return "", End, r.unexpected(i, "',' or '}'")
		}
		i = r.skipSpace(i + 1)
	}
	if r.at(i) != '"' {
		return "", End, r.unexpected(i, "a name in quotes")
	}
	if quote := r.plainEnd(i + 1); r.at(quote) == '"' {
		name, i = r.text[i+1:quote], quote+1
	} else {
		name, i = r.unquote(i)
	}
	if i = r.skipSpace(i); r.at(i) != ':' {
		return "", End, r.unexpected(i, "':'")
	}
	return name, unknown, r.skipSpace(i + 1)
}

// element parses what comes before an array's next value, or its end.
func (r *Reader) element(i int, opens bool) (next int, more bool) {
	if opens {
		i++
	}
	switch i = r.skipSpace(i); {
	case r.at(i) == ']':
		return i + 1, false
	case opens:
		return i, true
	case r.at(i) == ',':
		return r.skipSpace(i + 1), true
	}
	return r.unexpected(i, "',' or ']'"), false
}

func (r *Reader) literal(i int, text string) int {
	if strings.HasPrefix(r.text[i:], text) {
		return i + len(text)
	}
	return r.unexpected(i, "a value")
}
