// Package large is a job whose state outgrows its memory.
package large

//go:generate go tool streamgen generate

// Visit is the input of every source.
type Visit struct {
	K string `json:"k"`
	N int64  `json:"n"`
	T int64  `json:"t" stream:"unit=s"`
}

// Total is the row of every stream.
type Total struct {
	K string `json:"k"`
	N int64  `json:"n"`
	T int64  `json:"t"`
}
