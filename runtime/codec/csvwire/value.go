package csvwire

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/streamgen/streamgen/runtime/codec/jsonwire"
)

var (
	errEncoding = doubt{errors.New(`is not UTF-8; save the file as "CSV UTF-8", or convert it with iconv`)}
	errNotBool  = errors.New("is not true or false, yes or no, 1 or 0")
)

// String decodes text, without the apostrophe that keeps a spreadsheet from evaluating it.
func String[T ~string](r *Reader, column int, p *T) {
	s := r.cell(column)
	if r.broken || s != "" && s[0] == '\'' {
		s = r.unusualText(column)
	}
	*p = T(s)
}

func (r *Reader) unusualText(column int) string {
	s := r.cell(column)
	if !utf8.ValidString(s) {
		r.badValue(column, errEncoding)
	}
	if bare, ok := strings.CutPrefix(s, "'"); ok && startsFormula(bare) {
		return bare
	}
	return s
}

// Bool decodes the usual spellings of true and false.
func Bool[T ~bool](r *Reader, column int, p *T) {
	s := r.cell(column)
	if *p = s == "true"; *p || s == "false" {
		return
	}
	s = strings.TrimSpace(s)
	for i, word := range [...]string{"true", "false", "1", "0", "yes", "no", "t", "f", "y", "n"} {
		if strings.EqualFold(s, word) {
			*p = i%2 == 0
			return
		}
	}
	r.badValue(column, errNotBool)
}

// Bytes decodes base64.
func Bytes[T ~[]byte](r *Reader, column int, p *T) {
	s := r.unusualText(column)
	b, err := base64.StdEncoding.AppendDecode(r.scratch.Take(len(s) + 1)[:0], []byte(s))
	if *p = b; err != nil {
		r.badValue(column, errors.New("is not base64"))
	}
}

// JSON returns a cell for a JSON decoder.
func (r *Reader) JSON(column int) []byte {
	s := r.unusualText(column)
	return append(r.scratch.Take(len(s) + jsonwire.Padding)[:0], s...)
}

// Unmarshal leaves a cell to the type's own method. UnmarshalJSON gets it as JSON if it is that, and else as a string.
func Unmarshal(r *Reader, column int, p any) {
	s := r.unusualText(column)
	_, takesJSON := p.(json.Unmarshaler)
	if text, ok := p.(encoding.TextUnmarshaler); ok && !takesJSON {
		r.Fail(column, text.UnmarshalText([]byte(s)))
	} else if strings.HasPrefix(s, `"`) || json.Unmarshal([]byte(s), p) != nil {
		r.Fail(column, json.Unmarshal(jsonwire.AppendString(nil, s), p))
	}
}
