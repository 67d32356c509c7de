package jsonwire

import (
	"encoding/base64"
	"errors"
	"math/bits"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
)

// These treat a word as eight bytes, the first lowest. A test sets the top bit of the first byte
// that passes it; what it says of later bytes is not reliable.
const (
	ones = 0x0101010101010101
	tops = 0x8080808080808080
)

func equal(w uint64, c byte) uint64 {
	w ^= ones * uint64(c)
	return (w - ones) &^ w & tops
}

// special finds a quote, backslash, control character or byte beyond ASCII.
func special(w uint64) uint64 {
	// Flipping bit 1 turns the quote into 0x20, next to the control characters. Beyond ASCII,
	// at least one of the two differences keeps its top bit.
	return ((w ^ ones*2) - ones*0x21 | ((w ^ ones*'\\') - ones)) & tops
}

// shortLen returns how many bytes come before the first that is marked in two words, and at most 15.
// With two at once, no branch depends on the length of a short string.
func shortLen(first, second uint64) int {
	unmarked := int64((first-1)&^first) >> 63
	return bits.TrailingZeros64(first|second&uint64(unmarked)|1<<63)/8 + int(unmarked&8)
}

// String decodes a string.
func String[T ~string](r *Reader, i int, p *T) int {
	end := i + 1 + shortLen(special(r.word(i+1)), special(r.word(i+9)))
	if r.peek(i) == '"' && r.peek(end) == '"' {
		*p = T(r.between(i+1, end))
		return end + 1
	}
	if r.at(i) != '"' {
		return r.nullOr(i, "a string")
	}
	s, end := r.unquote(i)
	*p = T(s)
	return end
}

// Bool decodes true or false.
func Bool[T ~bool](r *Reader, i int, p *T) int {
	value, size := boolean(r.word(i))
	if size == 0 {
		return r.nullOr(i, "true or false")
	}
	*p = T(value)
	return i + size
}

// boolean reads the literal that starts w. The size is 0 if it is neither.
func boolean(w uint64) (value bool, size int) {
	const trueText, falseText = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24, 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
	if uint32(w) == trueText {
		size = 4
	}
	if w<<24 == falseText<<24 {
		size = 5
	}
	return size == 4, size
}

// Bytes decodes a string in base64.
func Bytes[T ~[]byte](r *Reader, i int, p *T) int {
	switch r.at(i) {
	case '"':
	case '[':
		return Unmarshal(r, i, p)
	default:
		*p = nil
		return r.nullOr(i, "a string in base64")
	}
	s, end := r.unquote(i)
	room := r.scratch.Take(base64.StdEncoding.DecodedLen(len(s)) + 1) // never nil
	n, err := base64.StdEncoding.Decode(room, unsafe.Slice(unsafe.StringData(s), len(s)))
	if err != nil {
		return r.badValue(s, errors.New("is not base64"))
	}
	*p = room[:n:n]
	return end
}

// Time decodes a text time, as scalar.ParseTime does.
func Time(r *Reader, i int, p *time.Time, layout string, zone *time.Location) int {
	if r.at(i) != '"' {
		return r.nullOr(i, "a time in quotes (an epoch number needs a unit in the field's tag)")
	}
	s, end := r.unquote(i)
	t, err := scalar.ParseTime(s, layout, zone)
	if err != nil {
		return r.badValue(s, err)
	}
	*p = t
	return end
}

// plainEnd returns the position of the first special byte from i on, or one at or past the record's end.
func (r *Reader) plainEnd(i int) int {
	for ; i < len(r.text); i += 8 {
		if found := special(r.word(i)); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	return i
}

// scanString checks the string whose quote is at i. It is verbatim if it needs no rewriting.
func (r *Reader) scanString(i int) (end int, verbatim bool) {
	verbatim = true
	for i++; ; {
		i = r.plainEnd(i)
		switch c := r.at(i); {
		case c == '"':
			return i + 1, verbatim
		case c == '\\':
			_, size := unescape(r.text[i:])
			if size == 0 {
				return r.unexpected(i, "a valid escape"), false
			}
			i, verbatim = i+size, false
		case c < ' ':
			return r.unexpected(i, "control characters to be escaped"), false
		}
		for r.at(i) >= utf8.RuneSelf {
			_, size := utf8.DecodeRuneInString(r.text[i:])
			i, verbatim = i+size, verbatim && size > 1
		}
	}
}

// unquote returns the contents of the string whose quote is at i.
func (r *Reader) unquote(i int) (s string, end int) {
	end, verbatim := r.scanString(i)
	if end > len(r.text) {
		return "", end
	}
	if s = r.text[i+1 : end-1]; verbatim {
		return s, end
	}
	room := len(s)
	if !utf8.ValidString(s) {
		room *= utf8.RuneLen(utf8.RuneError)
	}
	b := r.scratch.Take(room)[:0]
	for i++; i < end-1; {
		plain := r.plainEnd(i)
		b = append(b, r.text[i:plain]...)
		if i = plain; i < end-1 {
			c, size := nextRune(r.text[i : end-1])
			b, i = utf8.AppendRune(b, c), i+size
		}
	}
	return borrow(b), end
}

// nextRune decodes the first character of a checked string. Broken ones give U+FFFD when they are appended.
func nextRune(s string) (c rune, size int) {
	if s[0] != '\\' {
		return utf8.DecodeRuneInString(s)
	}
	c, size = unescape(s)
	if utf16.IsSurrogate(c) {
		low, lowSize := unescape(s[size:])
		if pair := utf16.DecodeRune(c, low); pair != utf8.RuneError {
			return pair, size + lowSize
		}
	}
	return c, size
}

// The letters that may follow a backslash, and what each stands for.
const escapeLetters, escapedBytes = `"\nrtbf/`, "\"\\\n\r\t\b\f/"

// unescape decodes the escape that starts s. The size is 0 if there is none.
func unescape(s string) (c rune, size int) {
	if len(s) < 2 || s[0] != '\\' {
		return 0, 0
	}
	if s[1] == 'u' && len(s) >= 6 {
		if code, err := strconv.ParseUint(s[2:6], 16, 16); err == nil {
			return rune(code), 6
		}
	}
	if at := strings.IndexByte(escapeLetters, s[1]); at >= 0 {
		return rune(escapedBytes[at]), 2
	}
	return 0, 0
}
