package jsonwire

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// A Field is a struct field that is read from JSON.
type Field struct {
	Name string
	// Plain points to the field if it is one of the first 64, and a string, bool, int64, int or
	// float64 with no options. Next then reads its usual forms without returning.
	Plain any
}

// Fields describes a struct to a Layout.
type Fields []target

type target struct {
	name   string
	op     op
	offset uintptr
}

// An op is what Next does with a member's value.
type op uint8

const (
	opReturn op = iota
	opBool
	opInt
	opFloat
	opString
	opSkip
)

// FieldsOf returns the fields that list finds in a T.
func FieldsOf[T any](list func(*T) []Field) (fields Fields) {
	v := new(T)
	for _, f := range list(v) {
		t := target{name: f.Name}
		if f.Plain != nil {
			p := reflect.ValueOf(f.Plain)
			t.op, t.offset = opFor(p.Type().Elem()), p.Pointer()-uintptr(unsafe.Pointer(v))
		}
		fields = append(fields, t)
	}
	return fields
}

func opFor(t reflect.Type) op {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return opString
	case kind == reflect.Bool:
		return opBool
	case kind == reflect.Float64:
		return opFloat
	case (kind == reflect.Int64 || kind == reflect.Int) && t.Size() == 8:
		return opInt
	}
	return opReturn
}

// find returns the index of the field that a member's name selects: the exact one, or else in any letter case.
func (f Fields) find(name string) int {
	if field := slices.IndexFunc(f, func(t target) bool { return t.name == name }); field >= 0 {
		return field
	}
	if field := slices.IndexFunc(f, func(t target) bool { return strings.EqualFold(t.name, name) }); field >= 0 {
		return field
	}
	return unknown
}
