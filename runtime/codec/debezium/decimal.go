package debezium

import (
	"encoding/base64"
	"errors"
	"math/big"
	"slices"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/engine"
)

var (
	errNotDecimal = errors.New("is neither a number nor a decimal in base64")
	errNoScale    = errors.New("looks like a decimal in base64, but with no schema its scale is unknown; make the field an int64 and tag it decimal= the column's scale")
	errTwoWays    = connector.Stop(errors.New("is both a number and a decimal in base64, and the event has no schema; " +
		"give the connector's decimal.handling.mode on the source, as debezium: {decimals: precise} or debezium: {decimals: string}"))
)

// appendNumber writes a decimal, in any of its encodings, as a JSON number.
func (m *images) appendNumber(b, value []byte, c *Column, is meaning) ([]byte, error) {
	if value[0] == '{' {
		return m.appendVariableScale(b, value)
	}
	text, isText := m.reader.Text(value)
	if !isText || is.known && !is.isDecimal || !is.known && m.decimals == "string" {
		return append(b, value...), nil
	}
	isBytes := m.number.decode(text)
	switch isNumber := scalar.CheckNumber(text) == nil; {
	case is.isDecimal && !isBytes:
		return b, errNotDecimal
	case is.isDecimal:
		return m.number.append(b, is.scale)
	case !isBytes:
		return append(b, value...), nil
	case isNumber && m.decimals == "":
		return b, errTwoWays
	case c.Kind != Decimal:
		return b, errNoScale
	}
	return m.number.append(b, c.Scale)
}

// appendVariableScale reads what a NUMERIC column with no scale of its own gives.
func (m *images) appendVariableScale(b, value []byte) ([]byte, error) {
	var digits, places []byte
	err := m.reader.Members(value, func(name string, value []byte) {
		switch name {
		case "value":
			digits = value
		case "scale":
			places = value
		}
	})
	text, _ := m.reader.Text(digits)
	scale, errScale := scalar.ParseInt(engine.Text(places), 32)
	if err != nil || errScale != nil || !m.number.decode(text) {
		return b, errNotDecimal
	}
	return m.number.append(b, int(scale))
}

// unscaled is a decimal's digits, as a big-endian integer in two's complement.
type unscaled []byte

func (u *unscaled) decode(text string) bool {
	if text == "" || len(text)%4 != 0 {
		return false
	}
	var err error
	*u, err = base64.StdEncoding.AppendDecode((*u)[:0], []byte(text))
	return err == nil && len(*u) > 0
}

// mostDigits is the highest precision that PostgreSQL lets a column declare.
const mostDigits = 1000

// append writes u / 10^scale.
func (u unscaled) append(b []byte, scale int) ([]byte, error) {
	if len(u) > mostDigits || max(scale, -scale) > mostDigits {
		return b, errors.New("has more than 1,000 digits")
	}
	start := len(b)
	if len(u) <= 8 {
		n := int64(int8(u[0]))
		for _, c := range u[1:] {
			n = n<<8 | int64(c)
		}
		b = scalar.AppendInt(b, n)
	} else {
		n := new(big.Int).SetBytes(u)
		if int8(u[0]) < 0 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(u))))
		}
		b = n.Append(b, 10)
	}
	if b[start] == '-' {
		start++
	}
	for ; scale < 0 && b[start] != '0'; scale++ {
		b = append(b, '0')
	}
	if scale <= 0 {
		return b, nil
	}
	for len(b)-start <= scale {
		b = slices.Insert(b, start, '0')
	}
	return slices.Insert(b, len(b)-scale, '.'), nil
}
