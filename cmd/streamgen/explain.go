package main

import (
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/streamgen/streamgen/gen"
)

func explainCommand(*pflag.FlagSet) func(string) error {
	return func(dir string) error { return explain(dir, os.Stdout) }
}

// explain prints the plan of the job in dir. It writes no file, and reads no variable that the spec names.
func explain(dir string, stdout io.Writer) error {
	result, err := gen.Generate(dir)
	if err != nil {
		return err
	}
	_, err = io.WriteString(stdout, result.Explain())
	return err
}
