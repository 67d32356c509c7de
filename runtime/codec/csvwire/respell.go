package csvwire

import (
	"errors"
	"strings"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
)

// A demand is what a field asks of a number's spelling.
type demand int

const (
	anyNumber demand = iota
	exact            // no exponent, which is how a spreadsheet rounds long numbers
	whole            // nor a fraction other than zeros
)

var (
	errNotNumber = errors.New("is not a number such as 1234.5, 1,234.5 or 1.234,5; remove any unit or symbol")
	errOtherMark = errors.New("is not a number with the decimal mark that the source's csv.decimal names")
	errRounded   = doubt{errors.New("has an exponent, as when a spreadsheet has rounded a long number; export the column as text, or with all its digits")}
	errMark      = doubt{errors.New("has either a decimal mark or a thousands separator; say which mark decimals have, with csv: {decimal: point} or csv: {decimal: comma} on the source")}
)

func (r *Reader) parse(column int, d demand, store func(string) error) {
	s, err := r.respell(strings.TrimSpace(narrow(r.cell(column))), d)
	if err == nil {
		err = store(s)
	}
	r.badValue(column, err)
}

// respell gives a number in JSON's syntax.
func (r *Reader) respell(s string, d demand) (string, error) {
	b := r.scratch.Take(len(s) + 2)[:0]
	s, negative := cutSign(s)
	if negative {
		b = append(b, '-')
	}
	exponent := ""
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		s, exponent = s[:i], s[i:]
	}
	point, err := r.findMark(s, d, exponent != "")
	if err != nil {
		return "", err
	}
	before, fraction := s[:point], s[min(point+1, len(s)):]
	if b, err = appendWholePart(b, before); err != nil || len(before)+len(fraction) == 0 || !isDigits(fraction) {
		if r.Decimal != "" && strings.Trim(s, "0123456789.,") == "" {
			return "", errOtherMark
		}
		return "", errNotNumber
	}
	if d == whole && exponent == "" {
		fraction = strings.TrimRight(fraction, "0")
	}
	if fraction != "" {
		b = append(append(b, '.'), fraction...)
	}
	if b = append(b, exponent...); exponent != "" && d != anyNumber && scalar.CheckNumber(borrow(b)) == nil {
		return "", errRounded
	}
	return borrow(b), nil
}

// narrow turns the full-width characters of East Asian keyboards into ASCII.
func narrow(s string) string {
	return strings.Map(func(c rune) rune {
		if c >= '\uff01' && c <= '\uff5e' {
			return c - '\uff01' + '!'
		}
		return c
	}, s)
}

// cutSign also takes a typeset minus, and an accountant's parentheses or minus at the end.
func cutSign(s string) (rest string, negative bool) {
	if len(s) > 2 && s[0] == '(' && s[len(s)-1] == ')' {
		return s[1 : len(s)-1], true
	}
	for _, minus := range [...]string{"-", "\u2212"} {
		if rest, ok := strings.CutPrefix(s, minus); ok {
			return rest, true
		} else if rest, ok := strings.CutSuffix(s, minus); ok {
			return rest, true
		}
	}
	return strings.TrimPrefix(s, "+"), false
}

// findMark returns where the decimal mark is in s, or its length if it has none.
func (r *Reader) findMark(s string, d demand, scientific bool) (int, error) {
	last := strings.LastIndexAny(s, ".,")
	if r.Decimal != "" {
		last = strings.LastIndexByte(s, r.mark)
	}
	if last < 0 || strings.IndexByte(s, s[last]) < last { // what is there twice separates thousands
		return len(s), nil
	}
	if r.Decimal != "" || scientific || !mayGroup(s, last) {
		return last, nil
	}
	if isDecimal, sure := r.means(s[last], d == whole); !sure {
		return 0, errMark
	} else if !isDecimal {
		return len(s), nil
	}
	return last, nil
}

// appendWholePart drops leading zeros and the separators of thousands, which must be alike and in their places.
func appendWholePart(b []byte, s string) ([]byte, error) {
	start, group := len(b), 0
	var separator rune
	for _, c := range s {
		switch {
		case c >= '0' && c <= '9':
			if group++; c != '0' || len(b) > start {
				b = append(b, byte(c))
			}
		case separator == 0 && group >= 1 && group <= 3 && len(b) > start && strings.ContainsRune(",.' \u00a0\u202f\u2009\u2019", c),
			separator != 0 && c == separator && (group == 3 || group == 2 && c == ','): // India has 12,34,567
			separator, group = c, 0
		default:
			return b, errNotNumber
		}
	}
	if separator != 0 && group != 3 {
		return b, errNotNumber
	}
	if len(b) == start {
		b = append(b, '0')
	}
	return b, nil
}
