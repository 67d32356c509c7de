// Package original is the first version of the job in package renamed, whose tests run both.
package original

//go:generate go tool streamgen generate

// Event is the input, and every row.
type Event struct {
	K string `json:"k"`
	N int    `json:"n"`
	T int64  `json:"t" stream:"unit=s"`
}
