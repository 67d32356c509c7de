package jsonwire

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

var (
	errTruncated = errors.New("invalid JSON: the record ends too early")
	errMissing   = errors.New("required, but missing or null")
)

const maxShown = 60 // bytes of a user's text in a message

type syntaxError struct {
	offset      int
	found, want string
}

func (e *syntaxError) Error() string {
	return fmt.Sprintf("invalid JSON at byte %d: expected %s, found %s", e.offset+1, e.want, e.found)
}

// A fieldError says where in a value its cause lies.
type fieldError struct {
	path  string
	cause error
}

func (e *fieldError) Error() string { return "field " + e.path + ": " + e.cause.Error() }

func (e *fieldError) Unwrap() error { return e.cause }

// InField returns err as an error of the named field.
func InField(name string, err error) error {
	inner, ok := errors.AsType[*fieldError](err)
	switch {
	case !ok:
		return &fieldError{strings.Clone(name), err}
	case len(inner.path) > 4*maxShown:
		return &fieldError{"..." + strings.TrimLeft(inner.path, "."), inner.cause}
	case strings.HasPrefix(inner.path, "["):
		return &fieldError{name + inner.path, inner.cause}
	}
	return &fieldError{name + "." + inner.path, inner.cause}
}

func indexName(index int) string { return "[" + strconv.Itoa(index) + "]" }

func keyName(key string) string { return "[" + show(key) + "]" }

func show(s string) string {
	if len(s) > maxShown {
		return strconv.Quote(s[:maxShown]) + "..."
	}
	return strconv.Quote(s)
}

// Missing fails the record for lack of a required field.
func (r *Reader) Missing(name string) int { return r.fail(InField(name, errMissing)) }

// fail keeps the record's first error.
func (r *Reader) fail(err error) int {
	if r.err == nil {
		r.err = err
	}
	return r.failed()
}

func (r *Reader) failed() int { return len(r.text) + 1 }

// failIn passes on the failure of a part. If it left no error, it ran into the padding.
func (r *Reader) failIn(name string) int {
	r.fail(errTruncated)
	r.err = InField(name, r.err)
	return r.failed()
}

func (r *Reader) unexpected(i int, want string) int {
	if i >= len(r.text) {
		return r.fail(errTruncated)
	}
	return r.fail(&syntaxError{i, strconv.Quote(r.text[i:min(i+10, len(r.text))]), want})
}

func (r *Reader) badValue(text string, predicate error) int {
	return r.fail(fmt.Errorf("%s %w", show(text), predicate))
}

// nullOr passes a null, and fails on any other value.
func (r *Reader) nullOr(i int, want string) int {
	if r.at(i) == 'n' {
		return r.literal(i, "null")
	}
	return r.mismatch(i, want)
}

func (r *Reader) mismatch(i int, want string) int {
	end := r.Skip(i)
	if end > len(r.text) {
		return r.fail(errTruncated)
	}
	found := r.text[i:min(end, i+maxShown)]
	switch r.text[i] {
	case '{':
		found = "an object"
	case '[':
		found = "an array"
	case '"':
		found = "the string " + show(r.text[i+1:end-1])
	}
	return r.fail(fmt.Errorf("expected %s, found %s", want, found))
}
