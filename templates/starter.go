package templates

import (
	"embed"
	"io"
	"text/template"
)

//go:embed starter
var starter embed.FS

// A Starter is the job that streamgen init writes.
type Starter struct {
	Job         string
	Constructor string // needed only for StarterTest
}

// StarterTest is the file of a Starter that uses the generated code.
const StarterTest = "job_test.go"

// StarterFiles are its other files.
var StarterFiles = []string{"types.go", "job.yaml", "orders.jsonl"}

// Write writes one of the starter's files.
func (s Starter) Write(w io.Writer, file string) error {
	return template.Must(template.ParseFS(starter, "starter/"+file+".tmpl")).Execute(w, s)
}
