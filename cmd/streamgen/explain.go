package main

import (
	"io"

	"github.com/streamgen/streamgen/gen"
)

// explain prints the plan of the job in dir. It writes no file, and reads no variable that the spec names.
func explain(dir string, stdout io.Writer) error {
	result, err := gen.Generate(dir)
	if err != nil {
		return err
	}
	_, err = io.WriteString(stdout, result.Explain())
	return err
}
